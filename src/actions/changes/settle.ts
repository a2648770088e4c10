import { type Actor, isAdmin, system } from "../../people/actor.ts";
import { isLive } from "../../people/credential.ts";
import type { Context } from "../context.ts";
import { amended } from "../copy.ts";
import type { ActionRecord } from "../record.ts";
import { save } from "../save.ts";
import { holdsApproverRole } from "../seats.ts";
import { type ChangeKind, GATE } from "./kind.ts";

/** Every change carries this mark, by which those that wait are found. */
export function changeMark(context: Context): string {
  return context.keyedHash("change");
}

export function basisOf<Data>(context: Context, kind: ChangeKind<Data>, data: Data): string {
  const state = [context.administration(), kind.basis(context, data)];
  return context.keyedHash("basis", JSON.stringify(state));
}

/** An author who was shut out may have been an intruder, so what they asked for goes with them. */
function stands({ draft, now }: Context, author: Actor): boolean {
  if (author.kind === "key") {
    const key = draft.credential(author.id);
    return !key || isLive(key, now);
  }
  const person = draft.person(author.id);
  return !!person && !person.removed && (!isAdmin(author) || person.roles.includes("admin"));
}

/** Ends a waiting change that is no longer what was asked for, and drops votes that have lapsed. */
export function recheck(context: Context, action: ActionRecord): ActionRecord {
  const { change } = action;
  const gate = { ...context, actor: system(action.tenant) };
  const end = (code: "change_outdated" | "author_gone") =>
    save(gate, amended(action, { state: "cancelled", ending: { code } }), { reason: { code } });
  if (!change?.request || !stands(context, change.request.author)) return end("author_gone");
  const { data, basis } = change.request;
  if (basisOf(context, context.changeKind(change.kind), data) !== basis) {
    return end("change_outdated");
  }
  const votes = action.votes.filter(({ person }) =>
    holdsApproverRole(action, context.draft.person(person)?.roles ?? []),
  );
  if (votes.length === action.votes.length) return action;
  return save(gate, amended(action, { votes }), { reason: { code: "votes_lapsed" } }, "redecided");
}

/** Clears the inbox of changes that can no longer be applied. A vote checks for itself anyway. */
export function endOutdated(context: Context): void {
  for (const action of context.draft.waitingOnTargets(GATE, [changeMark(context)])) {
    if (action.state === "pending") recheck(context, action);
  }
}

/** Runs in the commit of the last vote, so a change is never approved and yet to be made. */
export function carryOut(context: Context, approved: ActionRecord): ActionRecord {
  const { id, change, votes, tenant } = approved;
  if (!change?.request) throw new Error("The change has been erased.");
  const { data, author } = change.request;
  const gate = { ...context, actor: system(tenant) };
  const running = save(gate, amended(approved, { state: "running" }), { command: "claim" });
  const warrant = { action: id, approvedBy: votes.map(({ email }) => email) };
  context.changeKind(change.kind).apply({ ...context, actor: author }, data, warrant);
  const ending = { code: "change_applied" } as const;
  const done = amended(running, { state: "succeeded", ending });
  const saved = save(gate, done, { command: "report", reason: ending });
  endOutdated(context);
  return saved;
}
