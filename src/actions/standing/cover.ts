import { readCall } from "../../policy/decide/read-call.ts";
import type { Money } from "../../policy/decision.ts";
import { likenessOf, type Pattern } from "../../policy/standing/likeness.ts";
import { mostIn, type Permit } from "../../policy/standing/permit.ts";
import type { Context } from "../context.ts";
import { runHashOf } from "../freeze.ts";
import { callOf, type Judgement } from "../judge.ts";
import type { Reservation, StoredCall } from "../record.ts";
import { countersOf, lapseOf } from "./record.ts";

/** What a standing approval of this call would be for, and the most that it could grant. */
export interface Coverable extends Pick<Permit, "until" | "calls"> {
  scope: string;
  patterns: Pattern[];
  role: string;
  amount?: Money | undefined;
}

/** Only an ask that comes from the tool's score or a spent allowance, and that one person decides. */
export function coverable(
  context: Context,
  call: StoredCall,
  judgement: Judgement,
): Coverable | undefined {
  if (judgement.verdict !== "ask" || judgement.held) return undefined;
  const { tool, ask, unverifiedFact, unresolvedPath, routing, amount } = judgement.reading;
  const [seat, another] = routing.seats;
  const permit = tool.standing;
  if (!permit || !seat || another || routing.mode === "suggest") return undefined;
  if (ask || unverifiedFact !== undefined || unresolvedPath !== undefined) return undefined;

  const most = amount && mostIn(permit, amount.currency);
  const isMeasured = most && (call.attested || tool.amount[0]?.source !== "facts");
  if (tool.amount.length > 0 && !isMeasured) return undefined;
  const typed = readCall(tool, callOf(context, call));
  const like = "problem" in typed ? undefined : likenessOf(typed);
  if (!like) return undefined;
  const { agent, user = null, attested } = call;
  const caller = JSON.stringify([agent, user, attested, tool.name, amount?.currency]);
  const scope = context.keyedHash("standing", caller, like.key);
  const { until, calls } = permit;
  return { scope, patterns: like.patterns, role: seat.role, until, calls, amount: most };
}

/** Turns an ask into an allow if a standing approval covers the call and has room for it. */
export function underStanding(context: Context, call: StoredCall, judgement: Judgement): Judgement {
  const like = coverable(context, call, judgement);
  if (!like || judgement.verdict !== "ask") return judgement;
  const { draft } = context;
  const own = new Map(call.charges.map(({ counter, units }) => [counter, units]));
  const fits = ({ counter, window, units }: Reservation, limit: number) =>
    draft.usage(counter, window) - (own.get(counter) ?? 0) + units <= limit;
  const run = call.run === undefined ? undefined : runHashOf(context, call.run);
  const given = draft.standingIn(like.scope).filter((each) => (each.run ?? run) === run);

  // One that the call has been charged to already comes first.
  const isOwn = (each: (typeof given)[number]) => Number(own.has(countersOf(each).calls.counter));
  for (const approval of given.sort((a, b) => isOwn(b) - isOwn(a) || a.expiresAt - b.expiresAt)) {
    const roles = draft.person(approval.by.id)?.roles ?? [];
    if (lapseOf(approval, context.policy(), roles) || !roles.includes(like.role)) continue;
    const counters = countersOf(approval);
    const once = { ...counters.calls, units: 1 };
    const { amount } = judgement.reading;
    const spent = amount ? [{ ...counters.amount, units: amount.minor }] : [];
    const hasRoom = spent.every((charge) => fits(charge, approval.amount?.minor ?? -1));
    if (!fits(once, approval.calls) || !hasRoom) continue;
    return {
      ...judgement,
      verdict: "allow",
      reason: { code: "standing", approval: approval.id, by: approval.by.email },
      unattended: [...judgement.caps, once, ...spent],
    };
  }
  return judgement;
}
