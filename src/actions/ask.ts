import type { Routing } from "../policy/decision.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { callOf, identityOf } from "./judge.ts";
import { originNotes } from "./origins.ts";
import type { Reason } from "./reason.ts";
import type { ActionRecord } from "./record.ts";
import type { Urgency } from "./state.ts";

/** The share of the time to decide that passes before the one reminder. */
const remindAfter: Record<Urgency, number> = {
  low: 3 / 4,
  normal: 1 / 2,
  high: 1 / 4,
  critical: 1 / 8,
};

/** Puts an action before its approvers, and starts the time to decide. */
export function startAsk(
  context: Context,
  action: ActionRecord,
  routing: Routing,
  basis: Reason,
): ActionRecord {
  const { now } = context;
  return amended(action, {
    state: "pending",
    decision: "ask",
    basis,
    routing,
    mode: routing.mode,
    identity: action.identity ?? identityOf(context, action),
    originNotes: action.originNotes ?? originNotes(context, action, callOf(context, action)),
    askedAt: now,
    approvedAt: undefined,
    expiresAt: now + routing.timeout,
    remindAt: now + Math.ceil(routing.timeout * remindAfter[action.urgency]),
    escalateAt: routing.escalate && !action.escalated ? now + routing.escalate.after : undefined,
  });
}
