import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { ToolView } from "../../operations/tool-view.ts";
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

/** Some clients give the model only `structuredContent`, so the proxy's notes go there too. */
export const NOTICE = "askfirst_notice";

const notice = {
  type: "string",
  description: "If present, read it first: the call did not run just as it was sent.",
};

/** With one of these, a schema may refuse a member that its `properties` name. */
const INDIRECT = [
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  "not",
  "if",
  "const",
  "enum",
  "maxProperties",
  "propertyNames",
  "patternProperties",
  "dependentSchemas",
];

/** Whether the output schema that clients were given lets a result carry the notice. */
export function takesNotice(
  { outputSchema: schema }: JsonObject,
  view: ToolView | undefined,
): boolean {
  if (!isJsonObject(schema) || !view || !warnings[view.treatment]) return false;
  return schema.type === "object" && !INDIRECT.some((keyword) => keyword in schema);
}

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
  namesTasks = false,
): JsonObject[] {
  const shown: JsonObject[] = [];
  let anyAsks = false;
  // The proxy waits for a server's own tasks. Those that it offers are for held calls.
  for (const { execution: _, ...tool } of tools) {
    const treatment = views.get(tool.name)?.treatment ?? "blocked";
    if (treatment === "blocked" || tool.name === STATUS_TOOL) continue;
    const warning = warnings[treatment];
    if (takesNotice(tool, views.get(tool.name))) {
      tool.outputSchema = withProperty(tool.outputSchema, NOTICE, notice);
    }
    if (warning && namesTasks) tool.execution = { taskSupport: "optional" };
    shown.push(warning ? withWarning(tool, warning) : tool);
    anyAsks ||= warning !== undefined;
  }
  return anyAsks ? [...shown, statusTool] : shown;
}

function withProperty(given: Json | undefined, name: string, property: Json): JsonObject {
  const schema = isJsonObject(given) ? given : { type: "object" };
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  return { ...schema, properties: { ...properties, [name]: property } };
}

function withWarning(tool: JsonObject, warning: string): JsonObject {
  return {
    ...tool,
    // First, because some clients cut a long description short.
    description:
      typeof tool.description === "string" ? `${warning}\n\n${tool.description}` : warning,
    inputSchema: withProperty(tool.inputSchema, RATIONALE, rationale),
  };
}
