import { writtenPaths } from "../policy/paths.ts";
import type { Context } from "./context.ts";
import type { ResolvedPath } from "./inputs.ts";
import { requireWithinReach } from "./reach.ts";
import type { StoredCall } from "./record.ts";

/**
 * Finds what each path argument really means. `trusted` entries come from the side that has the
 * files and are taken as they are. The gate resolves the rest, and `claimed` can only add to those.
 */
export function resolvePaths(
  context: Context,
  call: Pick<StoredCall, "tool" | "args" | "facts" | "cwd">,
  given: { trusted?: ResolvedPath[] | undefined; claimed?: ResolvedPath[] | undefined },
): ResolvedPath[] | undefined {
  const tool = context.policy().tools.get(call.tool);
  const all = tool ? writtenPaths(tool, call.args, call.facts) : [];
  if (all.length === 0) return undefined;
  requireWithinReach("paths", all.length);
  const trusted = byWritten(given.trusted);
  const claimed = byWritten(given.claimed);
  return [...new Set(all)].map((written) => {
    const theirs = trusted.get(written);
    if (theirs) return { written, real: theirs };
    const real = context.realPaths(written, call.cwd ?? context.cwd);
    const extra = real.length > 0 ? (claimed.get(written) ?? []) : [];
    return { written, real: [...new Set([...real, ...extra])] };
  });
}

export function byWritten(paths: ResolvedPath[] | undefined): Map<string, string[]> {
  return new Map(paths?.map(({ written, real }) => [written, real]));
}

/** Whether a path now leads somewhere new, as when a symlink was swapped after the approval. */
export function pathsMoved(before?: ResolvedPath[], after?: ResolvedPath[]): boolean {
  if (!before || !after) return false;
  const known = byWritten(before);
  return after.some(({ written, real }) =>
    real.some((path) => known.get(written)?.includes(path) === false),
  );
}
