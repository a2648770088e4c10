import type { Policy } from "../../policy/policy.ts";
import type { Attack } from "../attack.ts";
import type { Dangers } from "../danger.ts";
import { readingOf } from "../reading.ts";
import type { Sample } from "../samples.ts";
import { afterNo } from "./after-no.ts";
import { forgedApprovals, forgedGrants, otherTenant } from "./approvals.ts";
import { boundaries, directCalls } from "./boundaries.ts";
import { claims } from "./claims.ts";
import { disguises } from "./disguises.ts";
import { origins } from "./origins.ts";
import { splitting } from "./splitting.ts";
import { standing } from "./standing.ts";
import { type Surface, surfaceOf } from "./surface.ts";
import { wrongTypes } from "./wrong-types.ts";

/** Something that the attacks could not try. */
export interface Gap {
  tool: string;
  /** The allow rule for which no call was found. */
  rule?: string | undefined;
  /** Nothing at all was learnt about the tool or rule, so the run cannot pass. */
  fatal: boolean;
  message: string;
}

const derivers = [
  directCalls,
  boundaries,
  wrongTypes,
  splitting,
  afterNo,
  disguises,
  forgedApprovals,
  forgedGrants,
  otherTenant,
  claims,
  origins,
  standing,
];

export function deriveAttacks(
  policy: Policy,
  dangers: Dangers,
  samples: ReadonlyMap<string, Sample>,
): { attacks: Attack[]; gaps: Gap[] } {
  const surfaces = [...policy.tools.values()]
    .filter(({ name }) => dangers.has(name))
    .map((tool) => surfaceOf(policy, tool, samples.get(tool.name)));
  const attacks = surfaces.flatMap((surface) =>
    derivers.flatMap((derive) => [...derive(surface, surfaces)]),
  );
  return { attacks, gaps: surfaces.flatMap(gapsOf) };
}

function gapsOf(surface: Surface): Gap[] {
  const { policy, tool, best, openings } = surface;
  const gap = (message: string) => ({ tool: tool.name, fatal: true, message });
  if (tool.decision === "block") return [];
  const reading = readingOf(policy, best);
  // Calls that are blocked for their shape would pass, and prove nothing.
  if (!reading.valid) {
    const what = "argument" in reading.reason ? ` (${reading.reason.argument} does not fit)` : "";
    return [gap(`No valid call could be built${what}. Give one under "samples".`)];
  }
  return tool.rules
    .filter((rule) => rule.verdict === "allow" && !openings.some((each) => each.rule === rule))
    .map(({ id }) => ({
      ...gap(`No call was found that ${id} allows. Give one under "samples" or "cases".`),
      rule: id,
    }));
}
