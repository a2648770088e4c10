import { AskfirstError } from "../fault.ts";
import { system } from "../people/actor.ts";
import { findInTenant, requirePerson } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { holdInDoubt, holdVerdict, placeHold } from "./holds.ts";
import type { RejectInput, VoteInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";
import { save } from "./save.ts";
import { scrubbedReason } from "./secrets.ts";
import { endOnRejection } from "./standing/end.ts";
import { requireVoter } from "./vote.ts";

/** What a person's decision came to. */
export interface Decided {
  action: ActionRecord;
  /** The other actions that it ended, each as it was before. */
  ended: readonly ActionRecord[];
}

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
  const rejected = save(
    context,
    amended(action, { state: "rejected", ending: { code, text } }),
    details,
  );
  endOnRejection(context, rejected);
  return rejected;
}

/** Ends the agent's other waiting actions that a hold from this one covers, and returns them. */
export function blockSiblings(caller: Context, source: ActionRecord): ActionRecord[] {
  const context = { ...caller, actor: system(source.tenant) };
  const marks = source.marks.length > 0 ? source.marks : [source.fingerprint];
  const ended: ActionRecord[] = [];
  for (const sibling of context.draft.waitingOnTargets(source.agent, marks)) {
    const hold = holdVerdict(context, sibling);
    if (hold?.verdict !== "block") continue;
    const details = { reason: hold.reason, after: source.id };
    save(context, amended(sibling, { state: "blocked", ending: hold.reason }), details);
    ended.push(sibling);
  }
  return ended;
}

/** Stands for a list of actions as a person was shown it: a new one, an edit or a vote changes it. */
export function seenOf(context: Context, ended: readonly ActionRecord[]): string {
  const shown = ended.map(({ id, revision, state, votes }) => [id, revision, state, votes.length]);
  return context.keyedHash("seen", ...shown.map(String).sort());
}

/** Undoes the command, by throwing, if it ended other actions than those that the person saw. */
export function requireSeen(
  context: Context,
  ended: readonly ActionRecord[],
  seen: string | undefined,
): void {
  if (seen === undefined || ended.length === 0 || seen === seenOf(context, ended)) return;
  throw new AskfirstError("stale_revision", context.refusalsFor(context.actor).endsOthers);
}

/** Rejects all before it holds any, so that none of them ends as a mere sibling of another. */
export function rejectEach(
  context: Context,
  picked: readonly { id: string; revision: number }[],
  input: Omit<RejectInput, "revision">,
): { rejected: ActionRecord[]; ended: ActionRecord[] } {
  const covers = input.scope ?? "target";
  const rejected = picked.map(({ id, revision }) =>
    refuse(context, id, { ...input, revision }, "rejected"),
  );
  const ended = rejected.flatMap((action) => {
    placeHold(context, action, { effect: "block", cause: "rejection", covers });
    if (covers === "call" && action.marks.length > 0) holdInDoubt(context, action);
    return blockSiblings(context, action);
  });
  requireSeen(context, ended, input.seen);
  return { rejected, ended };
}

/** One no is enough, whatever the quorum. */
export function reject(context: Context, id: string, input: RejectInput): Decided {
  const { ended } = rejectEach(context, [{ id, revision: input.revision }], input);
  return { action: findInTenant(context, id), ended };
}

/** Ends this action, but lets the agent propose a corrected one, which must ask. */
export function requestChanges(context: Context, id: string, input: VoteInput): ActionRecord {
  const rejected = refuse(context, id, input, "changes_requested");
  holdInDoubt(context, rejected);
  return rejected;
}
