import { AskfirstError } from "../fault.ts";
import { findToExecute, wrongState } from "./access.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { freezeOver } from "./freeze.ts";
import type { ClaimInput } from "./inputs.ts";
import { isAtLocalPrompt } from "./local-prompt.ts";
import { noteStart } from "./origins.ts";
import type { ActionRecord, Claim } from "./record.ts";
import { redecide } from "./redecide.ts";
import { save } from "./save.ts";

export interface Granted {
  action: ActionRecord;
  /** Set if the caller may run it. It has its grant once the command has been committed. */
  claim?: Claim | undefined;
}

function attemptHash(context: Context, attempt: string): string {
  return context.keyedHash("attempt", context.actor.id, attempt);
}

export function isClaimant(
  context: Context,
  action: Pick<ActionRecord, "claim">,
  attempt: string,
): boolean {
  return action.claim?.attempt === attemptHash(context, attempt);
}

/** Spends an approval. The caller has just decided the action under the active policy. */
export function startRun(context: Context, approved: ActionRecord, attempt: string): Granted {
  const { now, actor } = context;
  const claim = { attempt: attemptHash(context, attempt), by: actor.name, grant: undefined };
  const running = amended(approved, {
    state: "running",
    claim,
    chargedAt: now,
    expiresAt: now + (approved.routing?.reportWithin ?? 0),
  });
  noteStart(context, running);
  // A grant says that the policy or an approver said yes, and here neither has.
  const granted = !isAtLocalPrompt(approved);
  if (granted) context.grant(claim, running);
  const details = { command: "claim", policy: context.policy().hash };
  return { action: save(context, running, details), claim: granted ? claim : undefined };
}

/** Claims the action if that is possible now, and otherwise returns it with no claim. */
export function grantIfFree(context: Context, stored: ActionRecord, input: ClaimInput): Granted {
  if (stored.stoppedAt !== undefined || freezeOver(context, stored)) return { action: stored };
  if (isAtLocalPrompt(stored)) return { action: stored };
  if (stored.state === "running" && isClaimant(context, stored, input.attempt)) {
    return { action: stored, claim: stored.erasedAt === undefined ? stored.claim : undefined };
  }
  if (stored.state !== "approved") return { action: stored };
  const trusted = input.paths ?? (stored.cwd === undefined ? stored.paths : undefined);
  const { action } = redecide(context, stored, trusted);
  return action.state === "approved" ? startRun(context, action, input.attempt) : { action };
}

export function claim(context: Context, id: string, input: ClaimInput): Granted {
  const stored = findToExecute(context, id);
  const granted = grantIfFree(context, stored, input);
  const { action } = granted;
  if (!granted.claim) {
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
  return granted;
}
