import { AskfirstError } from "../fault.ts";
import { findToExecute, wrongState } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { freezeOver } from "./freeze.ts";
import type { ClaimInput } from "./inputs.ts";
import type { ActionRecord } from "./record.ts";
import { redecide } from "./redecide.ts";
import { save } from "./save.ts";

export interface Granted {
  action: ActionRecord;
  grant?: string | undefined;
}

function attemptHash(context: Context, attempt: string): string {
  return context.keyedHash("attempt", context.actor.id, attempt);
}

export function isClaimant(context: Context, action: ActionRecord, attempt: string): boolean {
  return action.claim?.attempt === attemptHash(context, attempt);
}

/** Spends an approval. The caller has just decided the action under the active policy. */
export function startRun(context: Context, approved: ActionRecord, attempt: string): Granted {
  const { now, actor } = context;
  const running = amended(approved, {
    state: "running",
    chargedAt: now,
    expiresAt: now + (approved.routing?.reportWithin ?? 0),
  });
  const grant = context.signGrant(running);
  running.claim = { attempt: attemptHash(context, attempt), by: actor.name, grant };
  const details = { command: "claim", policy: context.policy().hash };
  return { action: save(context, running, details), grant };
}

/** Claims the action if that is possible now, and otherwise returns it with no grant. */
export function grantIfFree(context: Context, stored: ActionRecord, input: ClaimInput): Granted {
  if (freezeOver(context, stored)) return { action: stored };
  if (stored.state === "running" && isClaimant(context, stored, input.attempt)) {
    return { action: stored, grant: stored.claim?.grant };
  }
  if (stored.state !== "approved") return { action: stored };
  const trusted = input.paths ?? (stored.cwd === undefined ? stored.paths : undefined);
  const { action } = redecide(context, stored, trusted);
  return action.state === "approved" ? startRun(context, action, input.attempt) : { action };
}

export function claim(
  context: Context,
  id: string,
  input: ClaimInput,
): { action: ActionRecord; grant: string } {
  const stored = findToExecute(context, id);
  const { action, grant } = grantIfFree(context, stored, input);
  if (grant === undefined) {
    if (action.state !== "approved") throw wrongState(action, "be claimed");
    throw new AskfirstError(
      "frozen",
      "Its run, agent or tenant is frozen, so it cannot be claimed.",
    );
  }
  if (action === stored) {
    const { draft, actor } = context;
    draft.note({ event: "action.replayed", actor, action: id, details: { command: "claim" } });
  }
  return { action, grant };
}
