import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, sep } from "node:path";
import { unescape as decoded } from "node:querystring";
import { fileURLToPath } from "node:url";
import { badInput } from "../../fault.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { ToolView } from "../../operations/tool-view.ts";
import { childOf } from "../../policy/field.ts";

const LONGEST_URI = 8192;
const SCHEME = /^[a-z][a-z\d+.-]*:(?:\/\/)?/i;

/** Like any read, it is a new action each time unless it is held. */
export function resourceView(name: string): ToolView {
  const paths = ["args.path", "args.possiblePaths[]"];
  return { name, treatment: "allows", paths, sensitive: false };
}

/**
 * A read as the gate is to see it. Only its server knows what a URI means, so beside the file that
 * a `file:` URI names there is every other one here that a server could take it for.
 */
export function resourceArgs(given: Json, folders: readonly string[]): JsonObject {
  const uri = childOf(given, "uri");
  if (typeof uri !== "string" || uri.length > LONGEST_URI || decoded(uri).includes("\0")) {
    throw badInput(
      `A resource needs a uri: text of at most ${LONGEST_URI} characters, with no NUL.`,
    );
  }
  const path = fileOf(uri);
  const parsed = URL.canParse(uri) ? new URL(uri) : undefined;
  const names = [uri.replace(SCHEME, ""), parsed?.pathname ?? "", parsed?.host ?? ""]
    .flatMap((name) => [name, name.replace(/[?#].*/s, "")])
    .flatMap((name) => [name, decoded(name), decoded(decoded(name))])
    .filter((name) => /[^/]/.test(name));
  // Joined as text, because `link/..` is not where it seems to be.
  const readings = names.flatMap((name) => [
    ...(isAbsolute(name) ? [name] : [sep + name]),
    ...folders.map((folder) => folder + sep + name.replace(/^\/+/, "")),
    ...(/^\/?~\//.test(name) ? [join(homedir(), name.replace(/^\/?~/, ""))] : []),
  ]);
  const possiblePaths = [...new Set(readings)].filter((each) => each !== path && existsSync(each));
  return {
    uri,
    ...(path !== undefined && { path }),
    ...(possiblePaths.length > 0 && { possiblePaths }),
    ...(childOf(given, "subscribe") === true && { subscribe: true }),
  };
}

export function resourceRequest(args: Json) {
  const method = childOf(args, "subscribe") ? "resources/subscribe" : "resources/read";
  return { method, params: { uri: childOf(args, "uri") } };
}

/** A file that is not here is of another machine, or named from a root of the server's own. */
function fileOf(uri: string): string | undefined {
  try {
    const path = fileURLToPath(uri);
    return existsSync(path) ? path : undefined;
  } catch {
    return undefined;
  }
}
