import { isJsonObject } from "../../json/value.ts";
import type { Entry } from "./entry.ts";
import { suggest } from "./suggest.ts";

export interface ListedTool {
  description: string | undefined;
  schema: Entry;
}

/** OpenAI's name for a tool's schema, then Anthropic's, then MCP's. */
const schemaKeys = ["parameters", "input_schema", "inputSchema"];

/** Reads tool lists in OpenAI, Anthropic or MCP form: bare, under `tools`, or several together. */
export function readToolList(
  entry: Entry,
  tools = new Map<string, ListedTool>(),
): Map<string, ListedTool> {
  if (Array.isArray(entry.value)) {
    for (const item of entry.items()) readToolList(item, tools);
  } else if (isJsonObject(entry.value)) {
    const inner = ["result", "tools", "function"].map((key) => entry.get(key)).find((e) => e.given);
    if (inner) readToolList(inner, tools);
    else readListedTool(entry, tools);
  } else {
    entry.expected(
      "a list of tools",
      "Give the list itself. Only a policy's own schemas key can name a file.",
    );
  }
  return tools;
}

function readListedTool(entry: Entry, tools: Map<string, ListedTool>): void {
  const name = entry.get("name").value;
  const schema = schemaKeys.map((key) => entry.get(key)).find((found) => found.given);
  const description = entry.get("description").value;
  if (typeof name !== "string") {
    entry.fail("This tool has no name.", "Give a tool list in OpenAI, Anthropic or MCP form.");
  } else if (tools.has(name)) {
    entry.get("name").fail(`The schemas list "${name}" twice.`, "Keep one of them.");
  } else if (schema) {
    tools.set(name, {
      description: typeof description === "string" ? description : undefined,
      schema,
    });
  } else {
    entry.warn(`The schemas give "${name}" no schema.`, suggest("", schemaKeys));
  }
}
