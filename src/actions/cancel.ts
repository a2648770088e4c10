import { findVisible, isProposer, isRoutedTo, requireAdmin, wrongState } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { holdInDoubt } from "./holds.ts";
import type { ReasonInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import { scrubbedReason } from "./secrets.ts";
import { isWaiting } from "./state.ts";

export function cancel(context: Context, id: string, input: ReasonInput): ActionRecord {
  const { actor } = context;
  const action = findVisible(context, id);
  if (!isProposer(actor, action) && !isRoutedTo(actor, action)) requireAdmin(actor);
  if (!isWaiting(action.state)) throw wrongState(action, "be cancelled");
  const text = scrubbedReason(context, action, input.reason);
  const cancelled = save(
    context,
    amended(action, { state: "cancelled", ending: { code: "cancelled", text } }),
    { command: "cancel", reason: text },
  );
  // Otherwise an agent could withdraw an ask before the no, and send it again in allowed pieces.
  if (action.askedAt !== undefined) holdInDoubt(context, cancelled);
  return cancelled;
}
