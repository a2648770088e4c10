import type { ResolvedPath } from "../actions/inputs.ts";
import { lookUpIn } from "../files/look-up.ts";
import type { Json } from "../json/value.ts";
import { pathsWrittenIn, type ToolView } from "../operations/tool-view.ts";
import { lookUpAll, startingFolder } from "../policy/decide/paths.ts";
import type { Search } from "../policy/lookup.ts";
import { type SecretFiles, secretFiles } from "../policy/secret-files.ts";

let last: { patterns: string; isSecret: SecretFiles } | undefined;

function secretsOf({ secretFiles: own = [] }: ToolView): SecretFiles {
  const patterns = JSON.stringify(own);
  if (last?.patterns !== patterns) last = { patterns, isSecret: secretFiles(own) };
  return last.isSecret;
}

/**
 * Resolves a call's paths here, since a remote gate has other files and another folder. `search` is
 * one that the tool itself makes.
 */
export function resolvedHere(
  tool: ToolView | undefined,
  call: { args: Json; facts?: Json },
  cwd: string,
  search?: Search,
): ResolvedPath[] | undefined {
  if (!tool || !(tool.paths.length || tool.commands?.length || search)) return undefined;
  const lookUp = lookUpIn({ cwd, isSecret: secretsOf(tool), side: "host" });
  const commands = tool.commands?.filter((name) => name.startsWith("args.")) ?? [];
  const written = {
    paths: pathsWrittenIn(tool, call),
    lines: pathsWrittenIn({ ...tool, paths: commands }, call),
    folder: startingFolder(call.args),
  };
  const own = search ? [{ kind: "search", written: JSON.stringify(search) } as const] : [];
  return [...lookUpAll(written, lookUp), ...own.map((each) => ({ ...each, real: lookUp(each) }))];
}
