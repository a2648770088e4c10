import { system } from "../people/actor.ts";
import { findInTenant, requirePerson } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { holdInDoubt, holdVerdict, placeHold } from "./holds.ts";
import type { RejectInput, VoteInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import { scrubbedReason } from "./secrets.ts";
import { requireVoter } from "./vote.ts";

function refuse(
  context: Context,
  id: string,
  input: RejectInput,
  code: "rejected" | "changes_requested",
): ActionRecord {
  requirePerson(context.actor);
  const action = findInTenant(context, id);
  requireVoter(context, action, input.revision);
  const text = scrubbedReason(context, action, input.reason);
  const command = code === "rejected" ? "reject" : "request-changes";
  const details = { command, reason: text, scope: input.scope };
  return save(context, amended(action, { state: "rejected", ending: { code, text } }), details);
}

/** Ends the agent's other waiting actions that a hold from this one now covers. */
export function blockSiblings(caller: Context, source: ActionRecord): void {
  const context = { ...caller, actor: system(source.tenant) };
  const marks = source.marks.length > 0 ? source.marks : [source.fingerprint];
  for (const sibling of context.draft.waitingWithMarks(source.agent, marks)) {
    const hold = holdVerdict(context, sibling);
    if (hold?.verdict !== "block") continue;
    const details = { reason: hold.reason, after: source.id };
    save(context, amended(sibling, { state: "blocked", ending: hold.reason }), details);
  }
}

/** One no is enough, whatever the quorum. */
export function reject(context: Context, id: string, input: RejectInput): ActionRecord {
  const rejected = refuse(context, id, input, "rejected");
  const covers = input.scope ?? "target";
  placeHold(context, rejected, { effect: "block", cause: "rejection", covers });
  if (covers === "call" && rejected.marks.length > 0) holdInDoubt(context, rejected);
  blockSiblings(context, rejected);
  return rejected;
}

/** Ends this action, but lets the agent propose a corrected one, which must ask. */
export function requestChanges(context: Context, id: string, input: VoteInput): ActionRecord {
  const rejected = refuse(context, id, input, "changes_requested");
  holdInDoubt(context, rejected);
  return rejected;
}
