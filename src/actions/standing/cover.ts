import { type Offer, offerOn } from "../../policy/standing/offer.ts";
import type { Context } from "../context.ts";
import { runHashOf } from "../freeze.ts";
import { callOf, type Judgement } from "../judge.ts";
import type { Reservation, StoredCall } from "../record.ts";
import { countersOf, lapseOf } from "./record.ts";

export interface Coverable extends Offer {
  /** A keyed hash that every call like it shares. */
  scope: string;
}

export function coverable(
  context: Context,
  call: StoredCall,
  judgement: Judgement,
): Coverable | undefined {
  if (judgement.verdict !== "ask" || judgement.held) return undefined;
  const offer = offerOn(judgement.reading, () => callOf(context, call));
  return offer && { ...offer, scope: context.keyedHash("standing", ...offer.like) };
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
