import type { ResolvedPath } from "../actions/inputs.ts";
import { pathsWrittenIn, type ToolView } from "../client/tool-view.ts";
import { realPaths } from "../files/real-path.ts";
import type { Json } from "../json/value.ts";

/** Resolves a call's paths here, since a remote gate has other files and another folder. */
export function resolvedHere(
  tool: ToolView | undefined,
  call: { args: Json; facts?: Json },
  cwd: string,
): ResolvedPath[] | undefined {
  if (!tool?.paths.length) return undefined;
  return pathsWrittenIn(tool, call).map((written) => ({ written, real: realPaths(written, cwd) }));
}
