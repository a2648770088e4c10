import { AskfirstError } from "../fault.ts";
import { findVisible, requireOverseer, wrongState } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import type { ReasonInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import { scrubbedReason } from "./secrets.ts";
import { mayHaveRun } from "./state.ts";

/**
 * Records that an action should not have run. It changes no decision. The person's words go to the
 * log alone, so that they are erased with the action's other entries.
 */
export function markIncident(context: Context, id: string, input: ReasonInput): ActionRecord {
  const action = findVisible(context, id);
  requireOverseer(context.actor, action);
  if (!mayHaveRun(action.state)) throw wrongState(action, "be marked as an incident");
  if (action.incidentAt !== undefined) {
    throw new AskfirstError("wrong_state", "The action is already marked as an incident.");
  }
  const details = { command: "incident", reason: scrubbedReason(context, action, input.reason) };
  return save(context, amended(action, { incidentAt: context.now }), details, "incident");
}

export function clearIncident(context: Context, id: string, input: ReasonInput): ActionRecord {
  const action = findVisible(context, id);
  requireOverseer(context.actor, action);
  if (action.incidentAt === undefined) {
    throw new AskfirstError("wrong_state", "The action is not marked as an incident.");
  }
  const reason = scrubbedReason(context, action, input.reason);
  const details = { command: "clear-incident", reason };
  return save(context, amended(action, { incidentAt: undefined }), details, "incident_cleared");
}
