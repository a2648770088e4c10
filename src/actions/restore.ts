import { isLive } from "../people/credential.ts";
import type { Context } from "./context.ts";
import { amended } from "./copy.ts";
import { revoke } from "./directory/issue.ts";
import { forgetPasskeys } from "./directory/passkeys.ts";
import { freeze } from "./freeze.ts";
import { holdInDoubt } from "./holds.ts";
import { judge } from "./judge.ts";
import type { ActionRecord, Reservation } from "./record.ts";
import { save } from "./save.ts";
import { endStanding } from "./standing/end.ts";
import { isOpen } from "./state.ts";

/** Records that the tenant's log was cut back, and stops its proposals and claims. */
export function freezeRestored(context: Context, backupAt: string | undefined): void {
  context.draft.note({ event: "store.restored", actor: context.actor, details: { backupAt } });
  // It may have been spent or revoked since.
  endStanding(context, "restore");
  for (const person of context.draft.people()) forgetPasskeys(context, person);
  freeze(context, { reason: "The store was restored from a backup." }, []);
}

/** No record can prove that it was not revoked or used up since. Returns whether it was live. */
export function endCredential(context: Context, id: string): boolean {
  const credential = context.draft.credential(id);
  if (!credential || !isLive(credential, context.now)) return false;
  revoke(context, credential);
  return true;
}

/**
 * What was unfinished in a backup may have been approved and run since. As `unknown` it can never
 * be claimed, no deadline or agent can end it, and it waits for a person to say what happened.
 */
export function doubtRestored(context: Context, id: string): ActionRecord | undefined {
  const action = context.draft.action(id);
  if (!action || !isOpen(action.state)) return undefined;
  if (action.change) {
    // It acts on the store alone, which has gone back, so nothing is in doubt.
    const ending = { code: "change_outdated" } as const;
    save(context, amended(action, { state: "cancelled", ending }), { reason: ending });
    return undefined;
  }
  const doubted = save(
    context,
    amended(action, {
      state: "unknown",
      ending: { code: "restored" },
      charges: chargesIfRun(context, action),
      chargedAt: action.chargedAt ?? context.now,
    }),
    { command: "restore", reason: { code: "restored" }, was: action.state },
  );
  holdInDoubt(context, doubted);
  return doubted;
}

function chargesIfRun(context: Context, action: ActionRecord): readonly Reservation[] {
  if (action.state !== "pending") return action.charges;
  const judgement = judge(context, action);
  return judgement.verdict === "block" ? [] : judgement.caps;
}
