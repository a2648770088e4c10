import { canonical } from "../../json/canonical.ts";
import { fits, isPattern, overlap } from "../../policy/patterns/pattern.ts";
import { standInsOf } from "../../policy/patterns/table.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import type { Say } from "./wording.ts";

/** What decides some calls now, beside what decided them before. */
export interface Pair {
  old: Tool | undefined;
  tool: Tool;
}

/** Every way in which a call can pass from one entry to another. */
export function pairsOf(before: Policy, after: Policy): Pair[] {
  const names = new Set([...after.tools.keys(), ...before.tools.keys()]);
  const named = [...names].flatMap((name) => {
    const tool = isPattern(name) ? undefined : after.tools.get(name);
    return tool ? [{ old: before.tools.get(name), tool }] : [];
  });
  const [earlier, later] = [patternsOf(before), patternsOf(after)];
  const ofPatterns = later.flatMap((tool, rank) => {
    const covering = earlier.findIndex((old) => fits(old.name, tool.name));
    const rivals = covering < 0 ? earlier : earlier.slice(0, covering + 1);
    const keepsItsTools = (old: Tool) =>
      later.slice(0, rank).some(({ name }) => fits(name, old.name));
    const olds = rivals.filter((old) => overlap(old.name, tool.name) && !keepsItsTools(old));
    return [...olds, ...(covering < 0 ? [undefined] : [])].map((old) => ({ old, tool }));
  });
  return [...named, ...ofPatterns];
}

/** As written, since that is what each tool gets once it has been seen. */
function patternsOf(policy: Policy): Tool[] {
  return standInsOf(policy).flatMap(({ written }) => written ?? []);
}

/** Someone's look at a tool is what lets its pattern allow it. */
export function newlySeen(old: Tool, tool: Tool, after: Policy, say: Say): string[] {
  const { pattern = "" } = tool;
  if (!after.tools.get(pattern)?.unseen || !tool.seen) return [];
  if (old.unseen) return [say.nowSeen(pattern)];
  if (!old.seen || canonical(old.seen) === canonical(tool.seen)) return [];
  return [say.seenAgain(pattern)];
}
