import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { Entry } from "../../policy/read/entry.ts";
import { PolicyError } from "../../policy/read/problem.ts";
import { readToolList } from "../../policy/read/tool-list.ts";

/** What a draft needs to know of one tool. All of it is the tool's author's word. */
export interface DraftTool {
  name: string;
  description?: string | undefined;
  schema?: Json | undefined;
  /** MCP's hints. They can make a tool ask, and never let one through. */
  annotations?: JsonObject | undefined;
}

/** Every tool of a list that `schemas:` would accept, also those that have no schema. */
export function toolsIn(list: Json): DraftTool[] {
  const root = new Entry(list === null || typeof list !== "object" ? [] : list);
  const listed = readToolList(root);
  const tools = new Map<string, DraftTool>();
  for (const { name, description, annotations } of leavesOf(list)) {
    if (typeof name !== "string") continue;
    tools.set(name, {
      name,
      description: typeof description === "string" ? description : undefined,
      schema: listed.get(name)?.schema.value,
      annotations: isJsonObject(annotations) ? annotations : undefined,
    });
  }
  if (tools.size === 0 && root.problems.length === 0) {
    root.fail("There are no tools in this.", "Give a tool list in OpenAI, Anthropic or MCP form.");
  }
  const errors = root.problems.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new PolicyError(errors);
  return [...tools.values()];
}

function leavesOf(value: Json): JsonObject[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  if (!isJsonObject(value)) return [];
  const inner = value.result ?? value.tools ?? value.function;
  return inner === undefined ? [value] : leavesOf(inner);
}
