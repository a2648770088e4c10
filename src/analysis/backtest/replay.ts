import { assess } from "../../policy/decide/assess.ts";
import { decide } from "../../policy/decide/decide.ts";
import type { PolicyReason, Verdict } from "../../policy/decision.ts";
import type { Policy } from "../../policy/policy.ts";
import { Ledger } from "./ledger.ts";
import { callReader, type RecordedCall } from "./recorded.ts";
import { ReplayedRuns } from "./runs.ts";
import { ReplayedStanding } from "./standing.ts";

export interface ReplayOptions {
  /** Each run starts with fresh budgets. */
  perRun?: boolean | undefined;
  /** The reviewer takes each standing approval that is offered, in full and for the run. */
  standing?: boolean | undefined;
  /** Real paths, beside the policy's own files, that no argument may reach. */
  protect?: readonly string[] | undefined;
}

export interface Replayed {
  decision: Verdict;
  reason: PolicyReason | { code: "no_approvers" | "standing" };
  /** It is dated before an earlier call of its tenant, and was replayed at that call's time. */
  late: boolean;
}

/**
 * Returns a function that decides calls one after another, as a gate with this policy would if
 * every allowed call ran at once and every ask was approved at once. It places no holds.
 */
export function replayer(
  policy: Policy,
  options: ReplayOptions = {},
): (recorded: RecordedCall) => Replayed {
  const callOf = callReader(policy, options.protect);
  const ledgers = new Map<string, Ledger>();
  const runs = new ReplayedRuns(policy);
  const standing = options.standing ? new ReplayedStanding() : undefined;
  return (recorded) => {
    const call = callOf(recorded);
    const ledger = ledgers.get(call.tenant) ?? new Ledger();
    ledgers.set(call.tenant, ledger);
    const late = recorded.at !== undefined && !ledger.advanceTo(recorded.at);
    const scope = options.perRun ? `${call.run ?? ""}\n` : "";

    const memory = recorded.origins ? undefined : runs.propose(recorded, call.tenant, call.agent);
    if (memory) call.origins = memory.originsUnder(policy);
    const assessment = assess(policy, call);
    const { verdict, reason, charges } = decide(assessment, (c) => ledger.usage(scope, c));
    if (verdict === "ask" && assessment.valid && assessment.routing.seats.length === 0) {
      return { decision: "block", reason: { code: "no_approvers" }, late };
    }
    const covered =
      verdict === "ask" &&
      assessment.valid &&
      standing?.covers(assessment, call, recorded.at ?? 0, !recorded.declined);
    if (verdict === "allow" || covered || (verdict === "ask" && !recorded.declined)) {
      for (const charge of charges) ledger.charge(scope, charge);
      if (memory) runs.ran(memory, recorded);
    }
    if (covered) return { decision: "allow", reason: { code: "standing" }, late };
    return { decision: verdict, reason, late };
  };
}
