import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { ResolvedPath } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import { realPaths } from "../../files/real-path.ts";
import type { Json } from "../../json/value.ts";
import { pathsWrittenIn, type ToolView } from "../../operations/tool-view.ts";
import { parseSteps, rewrite } from "../../policy/field.ts";
import { keyOf } from "../../policy/lookup.ts";
import { resolvedHere } from "../real-paths.ts";

const HOME = /^~(?=\/|$)/;
const MOST_READINGS = 64;

/**
 * Makes every path argument absolute. A server may read a relative path against any folder, so the
 * only way to know that the gate judges the file that the server opens is to send it none.
 */
export async function withAbsolutePaths(
  view: ToolView,
  args: Json,
  baseOf: () => Promise<string | undefined>,
): Promise<Json> {
  const loose = pathsWrittenIn(view, { args }).filter((path) => !isAbsolute(path));
  if (loose.length === 0) return args;
  const base = loose.every((path) => HOME.test(path)) ? homedir() : await baseOf();
  let result = args;
  for (const path of view.paths) {
    const [source, ...steps] = parseSteps(path) ?? [];
    if (source !== "args") continue;
    result = rewrite(result, steps, (value) => {
      if (typeof value !== "string" || isAbsolute(value)) return value;
      if (base === undefined || realPaths(value, base).length === 0) throw notAPath(view, path);
      return resolve(base, value.replace(HOME, homedir));
    });
  }
  return result;
}

/** Throws unless every path argument is absolute and can be followed on this machine. */
export function requireClearPaths(view: ToolView, args: Json, resolved: ResolvedPath[]): void {
  const followed = resolved.filter(({ written, real }) => isAbsolute(written) && real.length > 0);
  const clear = new Set(followed.map((path) => path.written));
  for (const path of view.paths) {
    const written = pathsWrittenIn({ ...view, paths: [path] }, { args });
    if (!written.every((each) => clear.has(each))) throw notAPath(view, path);
  }
}

function notAPath(view: ToolView, path: string): AskfirstError {
  const name = path.replace(/^args\./, "");
  const message = `The argument ${name} of ${view.name} must be an absolute path that can be resolved.`;
  return new AskfirstError("invalid_request", message);
}

export function resolvedPaths(view: ToolView, call: { args: Json; facts?: Json }): ResolvedPath[] {
  const ofLines = resolvedHere({ ...view, paths: [] }, call, process.cwd()) ?? [];
  // An edit can bring in a relative one. It is refused before it runs, and has not moved.
  const loose = pathsWrittenIn(view, { args: call.args }).filter((path) => !isAbsolute(path));
  const refused = new Set(loose);
  const own = pathsWrittenIn(view, call)
    .filter((written) => !refused.has(written))
    .map((written) => ({ written, real: readingsOf(written) }));
  const isOwn = new Set(own.map(keyOf));
  return [...own, ...ofLines.filter((each) => !isOwn.has(keyOf(each)))];
}

/** Empty if the path is relative, or if any one reading fails. */
function readingsOf(written: string): string[] {
  const plain = isAbsolute(written) ? realPaths(written, "/") : [];
  if (plain.length === 0) return [];
  try {
    const lexical = resolve(written);
    const others = [...new Set([lexical, ...plain].flatMap(equivalents))]
      .filter((path) => path !== lexical && !plain.includes(path))
      .map((path) => realPaths(path, "/"));
    return others.some((real) => real.length === 0) ? [] : [...new Set([plain, ...others].flat())];
  } catch {
    return [];
  }
}

/**
 * Where a name does not exist, the reference file server takes one that is equal to it in Unicode's
 * normal form, and that one may be a link.
 */
function equivalents(path: string): string[] {
  if (existsSync(path) || dirname(path) === path) return [path];
  const name = basename(path);
  const found = equivalents(dirname(path)).flatMap((folder) => {
    const alike = namesIn(folder).filter((entry) => entry.normalize() === name.normalize());
    return [...new Set([name, ...alike])].map((entry) => join(folder, entry));
  });
  if (found.length > MOST_READINGS) throw new Error("The path can be read in too many ways.");
  return found;
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}
