import { resolve } from "node:path";
import { badInput } from "../../fault.ts";
import { realPaths } from "../../files/real-path.ts";
import { canonical } from "../../json/canonical.ts";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { type BeforeCall, malformed, wholeFolder } from "./event.ts";
import { nameOf } from "./memory.ts";

/** How one of an agent's tools reads in the starter policy's words. */
export interface ToolRow {
  tool: string;
  /** Our name for each of its arguments. One that no column names keeps its own. */
  rename?: Record<string, string>;
  /** Arguments that make no difference to what the call can reach. */
  omit?: readonly string[];
  /** The arguments that may name the folder in which a command starts. */
  folder?: readonly string[];
  /** Works out further arguments. Without an answer, the call keeps its own name. */
  derive?(args: JsonObject): JsonObject | undefined;
}

/** By the agent's names. A tool with no row keeps its name and its arguments. */
export type ToolTable = Record<string, ToolRow>;

export interface AgentCall {
  session: string;
  /** Absent if the agent gives its calls no id. */
  id?: string;
  tool: string;
  input: Json | undefined;
  cwd: string;
}

/** Rows for the tools, named with blanks between, that the policy takes with any arguments. */
export function same(tool: string, names: string): ToolTable {
  return Object.fromEntries(names.split(" ").map((name) => [name, { tool }]));
}

/** For a search, which an agent starts in the current folder if its path is empty. */
export function withoutEmptyPath({ path, ...args }: JsonObject): JsonObject {
  return path ? { ...args, path } : args;
}

export function beforeCallOf(table: ToolTable, call: AgentCall): BeforeCall {
  const { session } = call;
  const translated = translate(table, call);
  // A call that kept its own name kept its arguments too.
  const row = translated.input === call.input ? undefined : table[call.tool];
  return {
    name: "PreToolUse",
    session,
    id: idOf(table, call),
    idRecurs: true,
    ...translated,
    edit(args) {
      const input = { ...inputOf(call), ...restore(row, inputOf(call), args) };
      const edited = { ...call, input };
      // Only if the agent's call then reads as exactly what the reviewer approved.
      const { description: _, ...read } = translate(table, edited).input;
      const { description: __, ...approved } = args;
      if (canonical(read) !== canonical(approved)) return undefined;
      return { input, id: idOf(table, edited) };
    },
  };
}

/** A call with no id is known, in the event after it, by what it does. */
export function idOf(table: ToolTable, call: AgentCall): string {
  if (call.id !== undefined) return call.id;
  const { tool, input } = translate(table, call);
  return nameOf(tool, input);
}

function inputOf({ input }: AgentCall): JsonObject {
  if (!isJsonObject(input)) throw malformed("the tool's input is not an object");
  return input;
}

function translate(table: ToolTable, call: AgentCall): Pick<BeforeCall, "tool" | "input" | "cwd"> {
  const given = inputOf(call);
  const untouched = { tool: call.tool, input: given, cwd: wholeFolder(call.cwd) };
  const row = Object.hasOwn(table, call.tool) ? table[call.tool] : undefined;
  if (!row) return untouched;

  const { rename = {}, omit = [], folder = [], derive = (args) => args } = row;
  const entries = Object.entries(given)
    .filter(([name]) => !omit.includes(name) && !folder.includes(name))
    .map(([name, value]) => [Object.hasOwn(rename, name) ? rename[name] : name, value]);
  const renamed: JsonObject = Object.fromEntries(entries);
  const [start = ".", another] = new Set(folder.flatMap((name) => given[name] || []));
  // The gate would judge one of the two, and the agent might use the other.
  if (Object.keys(renamed).length < entries.length || another !== undefined) {
    throw malformed("the call gives one argument under two names");
  }
  if (typeof start !== "string") throw malformed("the call's folder is not a text");
  const input = derive(renamed);
  return input ? { tool: row.tool, input, cwd: folderFrom(call.cwd, start) } : untouched;
}

/** An agent may or may not expand `~`, and may go up from a link or from where it leads. */
export function folderFrom(cwd: string, start: string): string {
  const folder = resolve(cwd, start);
  const mayFork = start.split("/").includes("..") && realPaths(start, cwd).length !== 1;
  if (!start.startsWith("~") && !mayFork) return folder;
  throw badInput(
    `The folder ${quote(start)} could mean two places. Send the call again with its absolute path.`,
  );
}

/** Our arguments under the agent's names. */
function restore(row: ToolRow | undefined, given: JsonObject, args: JsonObject): JsonObject {
  const pairs = Object.entries(row?.rename ?? {}).filter(([, ours]) => !Object.hasOwn(given, ours));
  const theirs = new Map(pairs.map(([name, ours]) => [ours, name]));
  const entries = Object.entries(args).map(([name, value]) => [theirs.get(name) ?? name, value]);
  // What was worked out is worked out again, from the arguments that the agent knows.
  return Object.fromEntries(entries.filter(([name]) => !row?.derive || String(name) in given));
}
