import { AskfirstError } from "../fault.ts";
import { findInTenant, requireOverseer } from "./access.ts";
import type { Context } from "./context.ts";
import type { Hold } from "./draft.ts";
import type { ReasonInput } from "./inputs.ts";
import type { Reason } from "./reason.ts";
import type { ActionRecord, StoredCall, StoredReading } from "./record.ts";
import { scrubbedReason } from "./secrets.ts";

type Holdable = Pick<StoredCall, "id" | "agent" | "fingerprint"> & StoredReading;

const callScope = (action: Holdable): string => `call ${action.fingerprint}`;

const targetScopes = (action: Holdable): string[] =>
  action.marks.map((mark) => `target ${mark} ${action.class}`);

function holdsOver(context: Context, action: Holdable): Hold[] {
  const holds: Hold[] = [];
  for (const scope of [...targetScopes(action), callScope(action)]) {
    for (const hold of context.draft.holdsOn(scope))
      if (hold.action !== action.id) holds.push(hold);
  }
  return holds;
}

/** What the holds in force do to a call, if anything. */
export function holdVerdict(
  context: Context,
  action: Holdable,
): { verdict: "ask" | "block"; reason: Reason } | undefined {
  const holds = holdsOver(context, action);
  if (holds.length === 0) return undefined;
  const blocking = holds.filter((hold) => hold.effect === "block" && hold.agent === action.agent);
  const [first] = blocking;
  if (!first) return { verdict: "ask", reason: { code: "hold_needs_approval" } };
  const after = [...new Set(blocking.map((hold) => hold.action))];
  if (first.cause === "edit") {
    return { verdict: "block", reason: { code: "replaced_by_edit", after } };
  }
  const ending = context.draft.action(first.action)?.ending;
  const text = ending?.code === "rejected" ? ending.text : undefined;
  return { verdict: "block", reason: { code: "held", text, after } };
}

/** Holds the action's class and target, or the identical call if asked to or if it has no target. */
export function placeHold(
  context: Context,
  action: ActionRecord,
  hold: Pick<Hold, "effect" | "cause" | "covers">,
  from = context.now,
): void {
  // Nobody could approve a tool that has no approvers, so a hold would only strand it.
  if (!action.routing?.seats.length || action.drill || action.change) return;
  if (action.decision === "observe") return;
  const expiresAt = from + action.routing.holdFor;
  if (expiresAt <= context.now) return;
  const covers = action.marks.length > 0 ? hold.covers : "call";
  const id = context.newId("hld");
  const shared = { ...hold, id, covers, agent: action.agent, action: action.id, expiresAt };
  const scopes = covers === "target" ? targetScopes(action) : [callScope(action)];
  context.draft.putHolds(
    scopes.map((scope) => ({ ...shared, scope })),
    {
      event: "hold.placed",
      actor: context.actor,
      action: action.id,
      details: { hold: id, effect: hold.effect, covers, until: new Date(expiresAt).toISOString() },
    },
  );
}

/** After an ending that leaves doubt, calls like this one must ask until a person approves one. */
export function holdInDoubt(context: Context, action: ActionRecord, from?: number): void {
  placeHold(context, action, { effect: "ask", cause: "doubt", covers: "target" }, from);
}

/** An edit is a no to the rest of what the call would have done, so more on its target must ask. */
export function holdTheRest(context: Context, before: ActionRecord): void {
  const isHeld = (scope: string) =>
    context.draft.holdsOn(scope).some((hold) => hold.action === before.id);
  if (targetScopes(before).every(isHeld)) return;
  placeHold(context, before, { effect: "ask", cause: "edit", covers: "target" });
}

export function liftDoubt(context: Context, approved: ActionRecord): void {
  const holds = holdsOver(context, approved).filter((hold) => hold.effect === "ask");
  if (holds.length === 0 || approved.drill) return;
  context.draft.dropHolds(holds, {
    event: "hold.lifted",
    actor: context.actor,
    action: approved.id,
    details: { holds: [...new Set(holds.map((hold) => hold.id))] },
  });
}

export function liftHold(context: Context, id: string, input: ReasonInput): void {
  const holds = context.draft.holdsWithId(id);
  if (!holds[0]) throw new AskfirstError("not_found", "There is no such hold, or it has ended.");
  const action = findInTenant(context, holds[0].action);
  requireOverseer(context.actor, action);
  context.draft.dropHolds(holds, {
    event: "hold.lifted",
    actor: context.actor,
    action: action.id,
    details: { holds: [id], reason: scrubbedReason(context, action, input.reason) },
  });
}
