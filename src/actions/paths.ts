import { AskfirstError } from "../fault.ts";
import { lookUpAll, writtenIn } from "../policy/decide/paths.ts";
import { byLookup, keyOf, type Lookup } from "../policy/lookup.ts";
import { toolNamed } from "../policy/resources/tool.ts";
import { areQuickToRead } from "../policy/shell/read-line.ts";
import type { Context } from "./context.ts";
import type { ResolvedPath } from "./inputs.ts";
import { requireWithinReach } from "./reach.ts";
import type { StoredCall } from "./record.ts";

/**
 * Finds what each path, glob and search of a call really means. `trusted` entries come from the side
 * that has the files and are taken as they are. The gate resolves the rest, and `claimed` can only
 * add to those.
 */
export function resolvePaths(
  context: Context,
  call: Pick<StoredCall, "tool" | "args" | "facts" | "cwd">,
  given: { trusted?: ResolvedPath[] | undefined; claimed?: ResolvedPath[] | undefined },
): ResolvedPath[] | undefined {
  const written = writtenIn(toolNamed(context.policy(), call.tool), call.args, call.facts);
  // A search that the tool itself makes is known only to its host, and can only tighten.
  const searches =
    written.lines.length > 0
      ? []
      : ((given.trusted ?? given.claimed)?.filter(({ kind }) => kind === "search") ?? []);
  if (written.paths.length + written.lines.length + searches.length === 0) return undefined;
  requireWithinReach("paths", written.paths.length + searches.length);
  if (written.lines.length > 1 && !areQuickToRead(written.lines)) {
    const message = "The call's command lines take too long to read. Send fewer or simpler ones.";
    throw new AskfirstError("too_large", message);
  }
  const trusted = byLookup(given.trusted);
  const claimed = byLookup(given.claimed);
  const lookUp = context.lookUpIn(trusted.get(".")?.[0] ?? call.cwd ?? context.cwd);
  let count = 0;
  const answer = (lookup: Lookup) => {
    requireWithinReach("paths", ++count);
    const theirs = trusted.get(keyOf(lookup));
    if (theirs) return theirs;
    const real = lookUp(lookup);
    const extra = real.length > 0 ? (claimed.get(keyOf(lookup)) ?? []) : [];
    return [...new Set([...real, ...extra])];
  };
  return [...lookUpAll(written, answer), ...searches];
}

/** Whether a path now leads somewhere new, as when a symlink was swapped after the approval. */
export function pathsMoved(before?: ResolvedPath[], after?: ResolvedPath[]): boolean {
  if (!before || !after) return false;
  const known = byLookup(before);
  return after.some((each) => {
    const was = known.get(keyOf(each));
    // A path that cannot be followed any more may lead anywhere.
    if (!each.kind && each.real.length === 0) return Boolean(was?.length);
    return each.real.some((path) => was?.includes(path) === false);
  });
}
