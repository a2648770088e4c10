import { callReader } from "../../analysis/backtest/recorded.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Person } from "../../people/person.ts";
import { assess } from "../../policy/decide/assess.ts";
import { decide } from "../../policy/decide/decide.ts";
import type { Policy } from "../../policy/policy.ts";
import { frequencies, isCaller, type Point } from "./axes.ts";
import { isErased, type PastCall, type ToolEvidence } from "./evidence.ts";
import { FEWEST_APPROVALS, major } from "./loosen.ts";
import { type Draft, policyWith, type Skipped, unusedName } from "./proposal.ts";

const USUAL_SHARE = 0.9;
const MOST_USUAL_VALUES = 10;

/**
 * Ask rules under which each incident would have needed one more person than it had. One incident
 * is evidence enough to tighten; the sound calls only say how narrow the rule can be.
 */
export function draftTightening(
  policy: Policy,
  evidence: ToolEvidence,
  peopleOf: (tenant: string) => readonly Person[],
): (Draft | Skipped)[] {
  const { tool, incidents, sound } = evidence;
  const sample = { soundCalls: sound.length };
  const draft = { tool: tool.name, rules: [] as JsonObject[], budgets: {}, sample };
  const answered: string[] = [];
  const skipped: Skipped[] = [];
  let current = policy;
  for (const { call, point } of incidents) {
    const { id, tenant, votes } = call.action;
    const skip = (why: string) => skipped.push({ tool: tool.name, why: `Incident ${id}: ${why}` });
    const quorum = votes.length + 1;
    const { people, role } = oversightOf(current, call);
    if (isErased(call)) skip("its contents were erased, so no rule can be drawn from it.");
    else if (oversightOf(policy, call).people >= quorum) {
      skip("the policy is already stricter on that call than it was.");
    } else if (people >= quorum) answered.push(id);
    else if (role === undefined) skip("the tool has no approvers to ask. Name them first.");
    else if (quorum > 1 && peopleOf(tenant).filter((p) => p.roles.includes(role)).length < quorum) {
      skip(`it was approved, and too few people hold the role ${role} for a quorum of ${quorum}.`);
    } else {
      const taken = [...tool.rules.map((rule) => rule.id), ...draft.rules.map(({ name }) => name)];
      const conditions = whatStoodOut(evidence, point, quorum > 1);
      draft.rules.push({
        name: unusedName("after-incident", (name) => taken.includes(name)),
        ...(conditions && { if: conditions }),
        then: "ask",
        ...(quorum > 1 && { quorum }),
      });
      answered.push(id);
      current = policyWith(policy, [draft]);
    }
  }
  return answered.length > 0
    ? [{ ...draft, kind: "tighten", incidents: answered }, ...skipped]
    : skipped;
}

/** How many people the call needs while its budgets are empty. Infinity if it is blocked. */
function oversightOf(policy: Policy, past: PastCall): { people: number; role?: string } {
  const assessment = assess(policy, callReader(policy)(past));
  const { verdict } = decide(assessment, () => 0);
  if (verdict === "block" || !assessment.valid) return { people: Infinity };
  const { seats } = assessment.routing;
  return { people: verdict === "ask" ? seats.length : 0, role: seats[0]?.role };
}

/** A condition that takes in the incident and few sound calls. Without one, every call must ask. */
function whatStoodOut(
  { axes, sound }: ToolEvidence,
  incident: Point,
  wasApproved: boolean,
): JsonObject | undefined {
  const currencyAt = axes.findIndex(({ test }) => test === "currency");
  const currency = incident[currencyAt]?.[0]?.toString();
  const alike = sound.filter((point) => point[currencyAt]?.[0] === currency);
  const limit = (subject: string, test: string, value: number): JsonObject => ({
    [subject]:
      subject === "amount" && currency
        ? { [test]: major(value, currency), currency }
        : { [test]: value },
  });

  for (const [index, axis] of alike.length >= FEWEST_APPROVALS ? axes.entries() : []) {
    const { subject, test } = axis;
    const own = incident[index] ?? [];
    if (test === "range") {
      const sorted = alike.flatMap((point) => point[index] ?? []).map(Number);
      const usual = sorted.sort((a, b) => a - b)[Math.ceil(sorted.length * USUAL_SHARE) - 1];
      if (usual !== undefined && own.some((value) => Number(value) > usual)) {
        return limit(subject, "above", usual);
      }
    } else if (test !== "maxCount" && test !== "currency" && !isCaller(axis)) {
      const seen = frequencies(alike, index).map(([value]) => value);
      const unseen = own.filter((value) => !seen.includes(value));
      if (unseen.length === 0 || seen.length === 0 || seen.length > MOST_USUAL_VALUES) continue;
      return { [subject]: test === "in" ? { notIn: seen.sort() } : { [test]: unseen } };
    }
  }
  // A second person on every call would also end the small ones that run unattended.
  const [amount] = currency ? (incident[currencyAt + 1] ?? []) : [];
  return wasApproved && amount !== undefined ? limit("amount", "min", Number(amount)) : undefined;
}
