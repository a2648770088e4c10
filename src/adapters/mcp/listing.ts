import type { ToolView } from "../../client/tool-view.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import type { UpstreamTool } from "./upstream.ts";

export const STATUS_TOOL = "askfirst_status";
export const RATIONALE = "askfirst_rationale";

const TELL = "Tell the user what you are about to request before you call it.";

const warnings: Partial<Record<ToolView["treatment"], string>> = {
  asks: `Every call needs a person's approval. ${TELL}`,
  mayAsk: `A call may need a person's approval. ${TELL}`,
  suggests: `A call only suggests this to a person, who may then do it by hand. ${TELL}`,
};

const rationale = {
  type: "string",
  description: "Optional. Why this call is needed, in a sentence, for the person who reviews it.",
};

const statusTool = {
  name: STATUS_TOOL,
  description:
    "Waits for a call that is pending approval or still running, and returns its result once it has run. It never makes a call run twice.",
  inputSchema: {
    type: "object",
    properties: { id: { type: "string", description: "The id from the pending answer." } },
    required: ["id"],
  },
  annotations: { readOnlyHint: true },
};

/** The tools as a client sees them. */
export function listing(
  tools: Iterable<UpstreamTool>,
  views: ReadonlyMap<string, ToolView>,
): JsonObject[] {
  const shown: JsonObject[] = [];
  let anyAsks = false;
  // The proxy answers every call directly, so a client is not to start a task for one.
  for (const { execution: _, ...tool } of tools) {
    const treatment = views.get(tool.name)?.treatment ?? "blocked";
    if (treatment === "blocked" || tool.name === STATUS_TOOL) continue;
    const warning = warnings[treatment];
    shown.push(warning ? withWarning(tool, warning) : tool);
    anyAsks ||= warning !== undefined;
  }
  return anyAsks ? [...shown, statusTool] : shown;
}

function withWarning(tool: JsonObject, warning: string): JsonObject {
  const schema = isJsonObject(tool.inputSchema) ? tool.inputSchema : { type: "object" };
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  return {
    ...tool,
    // First, because some clients cut a long description short.
    description:
      typeof tool.description === "string" ? `${warning}\n\n${tool.description}` : warning,
    inputSchema: { ...schema, properties: { ...properties, [RATIONALE]: rationale } },
  };
}
