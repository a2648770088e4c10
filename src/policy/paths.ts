import { sep } from "node:path";
import type { Json, JsonObject } from "../json/value.ts";
import { type Fields, find } from "./field.ts";
import type { Tool } from "./policy.ts";

/** The path-typed values of a call as written, for the side that has the files to resolve. */
export function writtenPaths(tool: Tool, args: Json, facts?: JsonObject): string[] {
  return [...new Set([...pathsIn(tool.args, args), ...pathsIn(tool.facts, facts)])];
}

function pathsIn(fields: Fields, root: Json | undefined): string[] {
  const paths: string[] = [];
  for (const { type, steps } of fields.values()) {
    if (type !== "path") continue;
    for (const { value } of find(root, steps)) if (typeof value === "string") paths.push(value);
  }
  return paths;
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
