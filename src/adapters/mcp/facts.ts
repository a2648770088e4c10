import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { ToolView } from "../../operations/tool-view.ts";
import { childOf } from "../../policy/field.ts";
import { textOf } from "./replies.ts";

/** Past this a diff is no longer something that a person reads. */
const LONGEST_FILE = 256 * 1024;
const FILE_READERS = ["read_text_file", "read_file"];

export interface McpCall {
  tool: string;
  /** As the gate will see them: paths are absolute, and nothing has been checked yet. */
  args: Json;
}

export interface UpstreamReads {
  /**
   * Calls a tool of the call's own server and returns its MCP result. The call passes the gate and is
   * audited like any other. Throws unless the policy lets that tool run without ever asking.
   */
  read(tool: string, args?: object): Promise<JsonObject>;
}

/** Looks up the facts of a call. If it throws, the call does not run. */
export type McpFacts = (
  call: McpCall,
  upstream: UpstreamReads,
) => object | undefined | Promise<object | undefined>;

/**
 * `before` and `after` for the file server's `write_file` and `edit_file`. The file is read through
 * the gate, so that a write cannot copy into the log a file that may not be read. Where the outcome
 * is not certain there are no facts, since no diff is better than a wrong one.
 */
export async function fileFacts(
  view: ToolView,
  args: Json,
  upstream: UpstreamReads,
  canRead: (tool: string) => boolean,
): Promise<JsonObject | undefined> {
  const change = changeOf(view.name, args);
  const reader = FILE_READERS.find(canRead);
  // Facts are not masked along with the arguments that they repeat.
  if (!change || !reader || view.sensitive || ["allows", "observed"].includes(view.treatment))
    return undefined;
  const result = await upstream.read(reader, { path: childOf(args, "path") }).catch(() => {});
  if (!result) return undefined;
  const text = textOf(result);
  const isNew = view.name === "write_file" && /^(?:Error: )?ENOENT\b/.test(text);
  if (result.isError && !isNew) return undefined;
  const before = result.isError ? "" : text;
  const after = isReadable(before) ? change(before) : undefined;
  return after !== undefined && isReadable(after) ? { before, after } : undefined;
}

function isReadable(text: string): boolean {
  return text.length <= LONGEST_FILE && !text.includes("\0") && text.isWellFormed();
}

function changeOf(tool: string, args: Json): ((before: string) => string | undefined) | undefined {
  if (!isJsonObject(args) || typeof args.path !== "string") return undefined;
  const { content, edits, dryRun } = args;
  if (tool === "write_file" && typeof content === "string") return () => content;
  if (tool !== "edit_file" || !Array.isArray(edits) || dryRun) return undefined;
  return (before) => edits.reduce<string | undefined>(withEdit, withUnixLines(before));
}

/** The server falls back on a loose match, which this does not try to foresee. */
function withEdit(text: string | undefined, edit: Json): string | undefined {
  const [from, to] = [childOf(edit, "oldText"), childOf(edit, "newText")];
  if (typeof from !== "string" || typeof to !== "string") return undefined;
  if (!text?.includes(withUnixLines(from))) return undefined;
  return text.replace(withUnixLines(from), () => withUnixLines(to));
}

/** The server saves an edited file with these line ends. */
function withUnixLines(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
