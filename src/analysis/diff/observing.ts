import { observes, observesUndeclared } from "../../policy/observe/scope.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Say } from "./wording.ts";

/** Every tool that was enforced, declared or not, and is now only observed. */
export function newlyObserved(
  before: Policy,
  after: Policy,
  say: Say,
): { tool?: string; message: string }[] {
  const named = [...new Set([...before.tools.keys(), ...after.tools.keys()])]
    .filter((tool) => observes(after, tool) && !observes(before, tool))
    .map((tool) => ({ tool, message: say.observed }));
  // Declaring an observed tool is no loosening, so this would otherwise be a way to rewrite one.
  for (const { name, observe } of before.tools.values()) {
    if (!observe || after.tools.has(name) || !observesUndeclared(after)) continue;
    named.push({ tool: name, message: say.observedBare });
  }
  if (!observesUndeclared(after) || observesUndeclared(before)) return named;
  return [{ message: say.observedUndeclared }, ...named];
}
