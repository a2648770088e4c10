import { sep } from "node:path";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { type Fields, find } from "../field.ts";
import { keyOf, type Lookup, type Resolved } from "../lookup.ts";
import type { Tool } from "../policy.ts";
import { readLine } from "../shell/read-line.ts";

/** The path-typed values of a call as written, for the side that has the files to resolve. */
export function writtenPaths(tool: Tool, args: Json, facts?: JsonObject): string[] {
  return [...new Set([...textsIn(tool.args, "path", args), ...textsIn(tool.facts, "path", facts)])];
}

function textsIn(fields: Fields, wanted: "path" | "shell", root: Json | undefined): string[] {
  const texts: string[] = [];
  for (const { type, steps } of fields.values()) {
    if (type !== wanted) continue;
    for (const { value } of find(root, steps)) if (typeof value === "string") texts.push(value);
  }
  return texts;
}

/** A tool that runs commands often takes the folder for them as another argument. */
export function startingFolder(args: Json): string {
  const named = Object.entries(isJsonObject(args) ? args : {}).find(
    ([name, value]) => value && /^(?:cwd|(?:work(?:ing)?[-_]?)?dir(?:ectory)?)$/i.test(name),
  );
  return typeof named?.[1] === "string" ? named[1] : ".";
}

/** The values of a call that name files. */
export interface Written {
  paths: readonly string[];
  lines: readonly string[];
  /** Where the lines start. */
  folder: string;
}

export function writtenIn(tool: Tool | undefined, args: Json, facts?: JsonObject): Written {
  const lines = tool ? textsIn(tool.args, "shell", args) : [];
  const folder = lines.length > 0 ? startingFolder(args) : ".";
  return { paths: tool ? writtenPaths(tool, args, facts) : [], lines, folder };
}

/** Asks every question about files that deciding the call will ask, each once. */
export function lookUpAll(written: Written, answer: (lookup: Lookup) => string[]): Resolved[] {
  const resolved = new Map<string, Resolved>();
  const lookUp = (lookup: Lookup) => {
    const known = resolved.get(keyOf(lookup)) ?? { ...lookup, real: answer(lookup) };
    resolved.set(keyOf(lookup), known);
    return known.real;
  };
  for (const path of written.paths) lookUp({ written: path });
  // It tells the gate where to read a reviewer's edit of the line.
  if (written.lines.length > 0) lookUp({ written: "." });
  for (const line of written.lines) readLine(line, lookUp, written.folder);
  return [...resolved.values()];
}

/** Whether a real path is `root` or lies inside it. */
export function isUnder(root: string, path: string): boolean {
  return path === root || path.startsWith(root.endsWith(sep) ? root : root + sep);
}

/**
 * Whether a path reaches one of the gate's own. A tool that can change things reaches it through a
 * parent too. Case is ignored, because some file systems ignore it.
 */
export function reachesProtected(
  path: string,
  protectedPaths: readonly string[],
  canChange: boolean,
): boolean {
  const folded = path.normalize().toLowerCase();
  return protectedPaths.some((protectedPath) => {
    const own = protectedPath.normalize().toLowerCase();
    return isUnder(own, folded) || (canChange && isUnder(folded, own));
  });
}
