import { Ledger } from "../../analysis/backtest/ledger.ts";
import { callReader } from "../../analysis/backtest/recorded.ts";
import type { JsonObject } from "../../json/value.ts";
import { DAY_MS } from "../../oversight/report/period.ts";
import { assess } from "../../policy/decide/assess.ts";
import type { Field } from "../../policy/field.ts";
import { toMajor } from "../../policy/money.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import { type Axis, hidesAmount, isCaller } from "./axes.ts";
import {
  type History,
  isErased,
  type PastCall,
  type ToolEvidence,
  wasApproved,
} from "./evidence.ts";
import { argumentsOf, unknownPartOf } from "./free-arguments.ts";
import { type Draft, policyWith, type Skipped, unusedName } from "./proposal.ts";
import { contains, mostScattered, type Region, tightestRegion } from "./region.ts";

/** With no refusal in 50, the true rate of refusals is below 6% at 95% confidence. */
export const FEWEST_APPROVALS = 50;
const FEWEST_DAYS = 7;
/** Among many asks, a short run without a refusal turns up by chance. */
const SMALLEST_SHARE = 0.2;

/** Whoever lets an approval stand has already said that calls like it need no look. */
const FEWEST_STANDING = 5;
const FEWEST_STANDING_DAYS = 3;

/**
 * The tightest allow rule around a tool's routine approvals: by their values or by their origins,
 * whichever covers more, or else around those that were let stand. `sizeBudgets` sets its limits.
 */
export function draftLoosening(
  policy: Policy,
  evidence: ToolEvidence,
  byOrigin: ToolEvidence | undefined,
): Draft | Skipped {
  const byValue = draftAround(policy, evidence, false);
  const coveredBy = (each: Draft | Skipped) =>
    "kind" in each && each.kind === "loosen" ? each.sample.approvals : 0;
  const traced =
    byOrigin?.approvals.some((each) => each.traced) && draftAround(policy, byOrigin, false);
  const best = traced && coveredBy(traced) > coveredBy(byValue) ? traced : byValue;
  const approvals = evidence.approvals.filter(({ stood }) => stood);
  if (coveredBy(best) > 0 || approvals.length < FEWEST_STANDING) return best;
  return draftAround(policy, { ...evidence, approvals }, true);
}

function draftAround(policy: Policy, evidence: ToolEvidence, standing: boolean): Draft | Skipped {
  const { tool, axes, approvals, refusals } = evidence;
  const fewest = standing ? FEWEST_STANDING : FEWEST_APPROVALS;
  const fewestDays = standing ? FEWEST_STANDING_DAYS : FEWEST_DAYS;
  const skip = (why: string): Skipped => ({ tool: tool.name, why });
  const needed = `a rule needs ${fewest}${standing ? " standing approvals" : ""} over ${fewestDays} days`;
  if (approvals.length < fewest) {
    const hasty = ` ${evidence.unread} more were approved by reviewers who are flagged as too fast.`;
    const counted = `Too little evidence: ${approvals.length} approved, and ${needed}.`;
    return skip(evidence.unread > 0 ? counted + hasty : counted);
  }
  if (tool.class === "money" && tool.amount.length === 0) {
    return skip("It moves money, but declares no amount that a rule could limit.");
  }
  if (hidesAmount(tool)) return skip("Its amount is personal or secret, so no rule may name one.");
  if (tool.amount.length > 0 && !tool.target) {
    return skip("A rule on its amount needs the tool to have a target.");
  }
  const unknown = unknownPartOf(tool);
  if (unknown)
    return skip(`No rule can bound where its calls go. Give it a schema for ${unknown}.`);

  const points = approvals.map(({ point }) => point);
  const region = tightestRegion(axes, points, refusals) ?? [];
  const covered = region.length > 0 ? approvals.filter(({ point }) => contains(region, point)) : [];
  const days = new Set(covered.map(({ at }) => Math.floor(at / DAY_MS))).size;
  const enough = Math.max(fewest, approvals.length * SMALLEST_SHARE);
  if (covered.length < enough) {
    const { axis, kept = enough } = mostScattered(axes, points) ?? {};
    if (axis && kept < enough && !isCaller(axis) && axis.subject !== "amount") {
      return skip(
        `A rule must bound ${axis.subject}, or it would reach anyone. Only ${kept} of the ${approvals.length} approved have a usual value there that a rule may name.`,
      );
    }
    const others = refusals.length > 0 ? ` and none of the ${refusals.length} refused` : "";
    return skip(`No narrow rule covers enough of the ${approvals.length} approved${others}.`);
  }
  if (days < fewestDays) {
    return skip(`Too little evidence: ${covered.length} approved on ${days} days, and ${needed}.`);
  }
  const narrows = (axis: Axis, index: number) =>
    !isCaller(axis) &&
    axis.subject !== "links" &&
    region[index] !== undefined &&
    region[index].kind !== "absent";
  if (tool.score === 2 && !axes.some(narrows)) {
    return skip(
      "Nothing in its arguments sets the routine calls apart, so a rule would allow all.",
    );
  }

  const { conditions, currency } = conditionsOf(axes, region);
  const budgets = budgetsFor(policy, tool, currency);
  const name = unusedName("routine", (id) => tool.rules.some((rule) => rule.id === id));
  return {
    kind: "loosen",
    tool: tool.name,
    rules: [{ name, if: conditions, then: "allow", budgets: Object.keys(budgets) }],
    budgets,
    sample: {
      approvals: covered.length,
      days,
      reviewers: new Set(covered.flatMap(({ reviewers }) => reviewers)).size,
      ...(standing && { standing }),
    },
    unlimited: untested(tool, conditions),
    erasedRefusals: evidence.erased,
  };
}

function conditionsOf(axes: readonly Axis[], region: Region) {
  const conditions: Record<string, JsonObject> = {};
  let currency: string | undefined;
  for (const [index, { subject, test }] of axes.entries()) {
    const bound = region[index];
    const add = (tests: JsonObject) => {
      conditions[subject] = { ...conditions[subject], ...tests };
    };
    if (bound?.kind === "absent") add({ present: false });
    else if (bound?.kind === "set" && test === "currency") currency = String(bound.values[0]);
    else if (bound?.kind === "set") add({ [test]: [...bound.values] });
    else if (bound && test === "maxCount") add({ maxCount: bound.max });
    else if (bound && subject === "amount" && currency) {
      add({ min: major(bound.min, currency), max: major(bound.max, currency), currency });
    } else if (bound) add({ min: bound.min, max: bound.max });
  }
  return { conditions, currency };
}

export function major(minor: number, currency: string): number {
  return Number(toMajor({ minor, currency }));
}

/** A limit on calls as well as on money, since a call for nothing takes none. */
function budgetsFor(policy: Policy, tool: Tool, currency: string | undefined) {
  const budgets: Record<string, JsonObject> = {};
  const add = (suffix: string, limit: JsonObject, per: string) => {
    const name = unusedName(`${tool.name}-routine-${suffix}`, (each) => policy.budgets.has(each));
    budgets[name] = { ...limit, per, window: "24h" };
  };
  const money = currency === undefined ? undefined : { amount: 1, currency };
  add("calls", { calls: 1 }, "agent");
  if (money) add("amount", money, "agent");
  if (tool.target) add("per-target", money ?? { calls: 1 }, "target");
  return budgets;
}

function untested(tool: Tool, conditions: JsonObject): string[] {
  const isTested = (field: Field) =>
    `args.${field.path}` in conditions ||
    field.type === "email" ||
    tool.amount.some((part) => part.field === field);
  return argumentsOf(tool).flatMap((field) => (isTested(field) ? [] : field.path));
}

/** An ask that nobody approved, or nobody read, shows no need: a flood of them must earn no room. */
function showsNeed(past: PastCall): boolean {
  const { askedAt, state, decision } = past.action;
  if (decision === "observe") return false;
  return askedAt === undefined ? state !== "blocked" : wasApproved(past) && !past.unread;
}

/** Sets each new budget to the most that accepted calls would have used in any window. */
export async function sizeBudgets(
  policy: Policy,
  drafts: readonly Draft[],
  history: History,
  since: number,
): Promise<void> {
  const budgets = new Map(drafts.flatMap((draft) => Object.entries(draft.budgets)));
  if (budgets.size === 0) return;
  const candidate = policyWith(policy, drafts);
  const tools = new Set(drafts.map(({ tool }) => tool));
  const callOf = callReader(candidate);
  const peaks = new Map<string, number>();
  let [tenant, ledger] = ["", new Ledger()];
  for await (const past of history(since)) {
    if (!tools.has(past.tool) || isErased(past) || !showsNeed(past)) continue;
    const assessment = assess(candidate, callOf(past));
    if (!assessment.valid || assessment.ask || assessment.block) continue;
    if (past.action.tenant !== tenant) [tenant, ledger] = [past.action.tenant, new Ledger()];
    ledger.advanceTo(past.action.createdAt);
    for (const charge of assessment.charges.filter(({ budget }) => budgets.has(budget))) {
      ledger.charge("", charge);
      peaks.set(charge.budget, Math.max(peaks.get(charge.budget) ?? 0, ledger.usage("", charge)));
    }
  }
  for (const [name, budget] of budgets) {
    const peak = peaks.get(name) ?? 0;
    if (typeof budget.currency === "string") budget.amount = major(peak, budget.currency);
    else budget.calls = peak;
  }
}
