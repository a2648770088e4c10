import { system } from "../people/actor.ts";
import { passAppealDeadline } from "./appeal.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { holdInDoubt } from "./holds.ts";
import type { LifecycleReason } from "./reason.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import type { State } from "./state.ts";

const endings: Partial<Record<State, { state: State; ending: LifecycleReason }>> = {
  pending: { state: "expired", ending: { code: "not_decided" } },
  approved: { state: "expired", ending: { code: "not_claimed" } },
  running: { state: "unknown", ending: { code: "not_reported" } },
};

/**
 * Applies whatever time has done to an action. Every batch starts with this for all that are due,
 * so no command can meet an action whose deadline has passed.
 */
export function passDeadlines(caller: Context, stored: ActionRecord): ActionRecord {
  const context = { ...caller, actor: system(stored.tenant) };
  const due = passAppealDeadline(context, stored);
  const passed = (time: number | undefined) => time !== undefined && time <= context.now;
  const end = endings[due.state];
  if (end && passed(due.expiresAt)) {
    const deadline = new Date(due.expiresAt ?? 0).toISOString();
    const ended = save(context, amended(due, end), { reason: end.ending, deadline });
    // Dated at the deadline, so that the result does not depend on when someone looked.
    holdInDoubt(context, ended, due.expiresAt);
    return ended;
  }

  let action = due;
  if (action.state === "pending" && passed(action.escalateAt)) {
    const escalated = amended(action, { escalated: true, escalateAt: undefined });
    action = save(context, escalated, { to: action.routing?.escalate?.to }, "escalated");
  }
  if (action.state === "pending" && passed(action.remindAt)) {
    action = save(context, amended(action, { remindAt: undefined }), {}, "reminded");
  }
  return action;
}
