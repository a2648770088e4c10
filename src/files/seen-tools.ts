import { existsSync } from "node:fs";
import { join, parse } from "node:path";
import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { fits, isPattern } from "../policy/patterns/pattern.ts";
import { Entry } from "../policy/read/entry.ts";
import { readToolList } from "../policy/read/tool-list.ts";
import { readSource } from "./source.ts";

/** The list of the tools that have been seen, which lies beside its policy. */
export function seenFileOf(policyFile: string): string {
  const { dir, name } = parse(policyFile);
  return join(dir, `${name}.tools.json`);
}

export interface SeenTool extends JsonObject {
  name: string;
}

/** A tool list of any form as MCP writes one, by name. */
export function listedIn(list: Json | undefined): Map<string, SeenTool> {
  const tools = [...readToolList(new Entry(list))].map(([name, { description, schema }]) => ({
    name,
    ...(description !== undefined && { description }),
    inputSchema: schema.value ?? {},
  }));
  return new Map(tools.map((tool) => [tool.name, tool]));
}

export function readSeen(policyFile: string): Map<string, SeenTool> {
  const file = seenFileOf(policyFile);
  return listedIn(existsSync(file) ? (readSource(file).value as Json) : []);
}

/** Adds the seen tools that a pattern fits to a document's `schemas`. True if it has patterns. */
export function addSeenTools(document: JsonObject, policyFile: string): boolean {
  const names = isJsonObject(document.tools) ? Object.keys(document.tools) : [];
  const patterns = names.filter(isPattern);
  if (patterns.length === 0) return false;
  const known = new Set([...names, ...listedIn(document.schemas).keys()]);
  const more = [...readSeen(policyFile).values()].filter(
    ({ name }) => !known.has(name) && patterns.some((pattern) => fits(pattern, name)),
  );
  if (more.length > 0) document.schemas = [...[document.schemas ?? []].flat(), more];
  return true;
}
