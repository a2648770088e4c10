import { Backtest } from "../../analysis/backtest/backtest.ts";
import { callReader } from "../../analysis/backtest/recorded.ts";
import { assess } from "../../policy/decide/assess.ts";
import type { Policy } from "../../policy/policy.ts";
import { type History, isErased, wasApproved, wasRefused } from "./evidence.ts";
import { type Draft, policyWith } from "./proposal.ts";

/** What one proposal would have done to its tool's calls. */
export interface Trial {
  /** The period's calls, and how many of them ask without and with the proposal. */
  calls: number;
  asksBefore: number;
  asksAfter: number;
  /** Asks that it spares, although nobody approved them: they expired or were withdrawn. */
  undecidedSpared: number;
  /** All of history's rejected, edited, stopped and incident calls. */
  refusals: number;
  /** Those of them that a new allow rule matches, whatever room its budgets had. */
  refusalsPassed: number;
}

/** Backtests the proposals together, since their tools may share budgets. */
export async function tryDrafts(
  policy: Policy,
  drafts: readonly Draft[],
  history: History,
  since: number,
): Promise<Map<Draft, Trial>> {
  const trials = new Map<Draft, Trial>();
  if (drafts.length === 0) return trials;
  const candidate = policyWith(policy, drafts);
  const backtest = new Backtest(candidate, { against: policy });
  const callOf = callReader(candidate);
  const byTool = new Map(drafts.map((draft) => [draft.tool, draft]));
  for (const draft of drafts) {
    const asks = { asksBefore: 0, asksAfter: 0, undecidedSpared: 0 };
    trials.set(draft, { calls: 0, ...asks, refusals: 0, refusalsPassed: 0 });
  }

  for await (const past of history(0)) {
    if (isErased(past)) continue;
    const { action } = past;
    const replayed = action.createdAt >= since ? backtest.add(past) : undefined;
    const draft = byTool.get(past.tool);
    const trial = draft && trials.get(draft);
    if (!trial) continue;
    if (replayed) {
      const spared = replayed.was === "ask" && replayed.decision === "allow";
      trial.calls++;
      trial.asksBefore += Number(replayed.was === "ask");
      trial.asksAfter += Number(replayed.decision === "ask");
      trial.undecidedSpared += Number(spared && action.askedAt !== undefined && !wasApproved(past));
    }
    if (!wasRefused(past)) continue;
    const assessment = assess(candidate, callOf(past));
    const open = assessment.valid && !assessment.ask && !assessment.block;
    const names = draft.rules.map(({ name }) => name);
    trial.refusals++;
    if (open && assessment.allowRules.some(({ rule }) => names.includes(rule.id))) {
      trial.refusalsPassed++;
    }
  }
  return trials;
}
