import type { Call, Origins } from "../call.ts";
import type { Charge, Mode, PolicyReason, Risk, Routing, Verdict } from "../decision.ts";
import type { RunMemory } from "../origins/memory.ts";
import { namedBy, notesOn, type OriginNote } from "../origins/notes.ts";
import type { Budget, Policy } from "../policy.ts";
import { type Offer, offerOn } from "../standing/offer.ts";
import { assess } from "./assess.ts";
import { decide } from "./decide.ts";
import { type Match, unmetConditions } from "./match.ts";
import { readCall } from "./read-call.ts";

export interface RuleOutcome {
  id: string;
  verdict: Verdict;
  condition: string;
  /** `unverified`: an allow rule that would match if its facts and user were attested. */
  match: Match | "unverified";
  /** The parts of the condition that do not hold. */
  unmet: string[];
}

export interface Explanation {
  decision: Verdict;
  reason: PolicyReason;
  mode: Mode;
  /** These three are absent for a call that is not valid. */
  class?: string;
  score?: number;
  risk?: Risk;
  /** Given if the call asks. */
  routing?: Routing | undefined;
  /** Given if an approval of it could stand: the most that it could grant. */
  standing?: Omit<Offer, "like"> | undefined;
  /** Given if the run's past is known. */
  run?: Pick<Origins, "untrusted" | "private"> | undefined;
  origins?: OriginNote[] | undefined;
  rules: RuleOutcome[];
  /** Every budget that the decision could depend on. */
  budgets: (Omit<Charge, "counter"> & Pick<Budget, "per">)[];
}

/** The decision for a call when no budget has been used, with how each rule fared. */
export function explain(policy: Policy, given: Call, memory?: RunMemory): Explanation {
  const known = memory?.originsUnder(policy);
  const call = known ? { ...given, origins: known } : given;
  const assessment = assess(policy, call);
  const { verdict, reason, mode } = decide(assessment, () => 0);
  const decided = { decision: verdict, reason, mode, rules: [], budgets: [] };
  if (!assessment.valid) return decided;
  const { tool, matches, charges, routing, score, risk } = assessment;
  const typed = readCall(tool, call);
  if ("problem" in typed) return decided;

  const rules = tool.rules.map((rule, index): RuleOutcome => {
    const match = matches[index] ?? "no";
    const unmet = match === "no" ? unmetConditions(rule, typed) : [];
    const unverified = match === "no" && unmet.length === 0;
    const { id, verdict, text } = rule;
    return { id, verdict, condition: text, match: unverified ? "unverified" : match, unmet };
  });
  const budgets = [...policy.budgets.values()].flatMap(({ name, per }) => {
    const charge = charges.find(({ budget }) => budget === name);
    if (!charge) return [];
    const { counter: _personal, ...shown } = charge;
    return [{ ...shown, per }];
  });
  const asked = verdict === "ask" ? routing : undefined;
  const offer = asked && offerOn(assessment, () => call);
  return {
    ...decided,
    ...{ class: tool.class, score, risk, routing: asked, rules, budgets },
    standing: offer && withoutKey(offer),
    run: known && { untrusted: known.untrusted, private: known.private },
    origins: memory && notesOn(namedBy(typed), memory, policy),
  };
}

function withoutKey({ like: _personal, ...offer }: Offer): Omit<Offer, "like"> {
  return offer;
}
