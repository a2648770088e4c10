import { isSameData } from "../json/data.ts";
import { system } from "../people/actor.ts";
import type { Routing } from "../policy/decision.ts";
import { startAsk } from "./ask.ts";
import { recheck } from "./changes/settle.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { passDeadlines } from "./deadlines.ts";
import type { ResolvedPath } from "./inputs.ts";
import { type Judgement, judge } from "./judge.ts";
import { type Observation, underObservation } from "./observe.ts";
import { pathsMoved, resolvePaths } from "./paths.ts";
import type { ActionRecord, Reservation } from "./record.ts";
import { save } from "./save.ts";
import { emptySeats, holdsApproverRole, stricterRouting } from "./seats.ts";
import { underStanding } from "./standing/cover.ts";

/** The roles that each voter holds today. */
export function voterRoles(context: Context, action: ActionRecord): string[][] {
  return action.votes.map((vote) => context.draft.person(vote.person)?.roles ?? []);
}

/** Only a timeout that has become shorter moves an ask's deadline: an edit kept the one it had. */
export function deadlineUnder(ask: ActionRecord, { timeout }: Routing): number {
  const { expiresAt = 0, askedAt = 0, routing } = ask;
  return timeout < (routing?.timeout ?? 0) ? Math.min(expiresAt, askedAt + timeout) : expiresAt;
}

function underActivePolicy(
  context: Context,
  action: ActionRecord,
  judgement: Judgement | Observation,
  moved: boolean,
): ActionRecord {
  const { verdict, reason } = judgement;
  const wasObserved = action.decision === "observe";
  if (verdict === "block") {
    const basis = wasObserved ? reason : action.basis;
    return amended(action, { state: "blocked", basis, ending: reason });
  }
  const current = amended(action, judgement.read);
  if (verdict === "observe") {
    const { routing } = judgement.reading;
    return amended(current, {
      decision: verdict,
      basis: reason,
      routing,
      mode: "approve",
      charges: [],
    });
  }
  if (action.askedAt === undefined || !action.routing) {
    const { routing } = judgement.reading;
    if (verdict === "ask") return startAsk(context, current, routing, reason);
    const isNew = wasObserved || [action.basis.code, reason.code].includes("standing");
    return amended(current, {
      decision: wasObserved ? verdict : action.decision,
      basis: isNew ? reason : action.basis,
      routing,
      mode: judgement.mode,
      charges: judgement.unattended,
    });
  }

  const routing = stricterRouting(action.routing, judgement.reading.routing, verdict === "ask");
  const seating = { routing, escalated: action.escalated };
  const isUnsigned = (index: number) => routing.passkey && !action.votes[index]?.passkey;
  const roles = voterRoles(context, action).map((held, index) => (isUnsigned(index) ? [] : held));
  const stale = moved || (routing.mode === "suggest") !== (action.mode === "suggest");
  const votes = action.votes.filter(
    (_, index) => !stale && holdsApproverRole(seating, roles[index] ?? []),
  );
  const revision = action.revision + (moved ? 1 : 0);
  const next = amended(current, { routing, mode: routing.mode, votes, revision });
  if (action.state === "pending")
    return amended(next, { expiresAt: deadlineUnder(action, routing) });
  if (moved) return startAsk(context, next, routing, { code: "paths_changed" });
  if (stale || emptySeats(seating, roles).length > 0) {
    const lapsed = !stale && votes.length < action.votes.length;
    const basis = verdict === "ask" ? reason : action.basis;
    return startAsk(context, next, routing, lapsed ? { code: "votes_lapsed" } : basis);
  }
  return amended(next, { charges: judgement.caps });
}

function withClaimDeadline(action: ActionRecord): ActionRecord {
  const { state, approvedAt = 0, expiresAt = 0, routing } = action;
  if (state !== "approved" || !routing) return action;
  return amended(action, { expiresAt: Math.min(expiresAt, approvedAt + routing.claimWithin) });
}

function outline(action: ActionRecord): unknown[] {
  const { state, revision, mode, votes, routing, expiresAt, charges, marks } = action;
  return [state, action.decision, revision, mode, votes.length, routing, expiresAt, charges, marks];
}

/**
 * Decides a waiting action again, under today's policy, budgets, holds and directory. The stricter
 * result wins, and is kept even if the command that prompted it is then refused.
 *
 * `trusted` are the paths that need not be resolved again. Also returns what to reserve if a person
 * now approves it.
 */
export function redecide(
  context: Context,
  stored: ActionRecord,
  trusted: ResolvedPath[] | undefined,
): { action: ActionRecord; caps: Reservation[] } {
  if (stored.change) {
    const action = recheck(context, stored);
    if (action !== stored) context.draft.keep();
    return { action, caps: [] };
  }
  const paths = resolvePaths(context, stored, { trusted });
  const call = paths ? amended(stored, { paths }) : stored;
  const judged = judge(context, call);
  // What has asked goes on waiting for its answer, whatever is observed from then on.
  const judgement =
    call.askedAt === undefined
      ? underObservation(context, call, underStanding(context, call, judged))
      : judged;
  const moved = pathsMoved(stored.paths, paths);
  const next = withClaimDeadline(underActivePolicy(context, call, judgement, moved));
  const caps = "caps" in judgement ? judgement.caps : [];
  if (isSameData(outline(next), outline(stored))) return { action: next, caps };

  const gate = { ...context, actor: system(stored.tenant) };
  const details = {
    reason: next.ending ?? next.basis,
    seats: next.routing?.seats,
    policy: context.policy().hash,
  };
  const action = passDeadlines(context, save(gate, next, details, "redecided"));
  context.draft.keep();
  return { action, caps };
}
