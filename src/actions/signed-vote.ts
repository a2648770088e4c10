import { AskfirstError } from "../fault.ts";
import type { Json } from "../json/value.ts";
import { system } from "../people/actor.ts";
import type { Assertion } from "../people/passkey.ts";
import type { Context } from "./context.ts";
import { afterUse, type Use } from "./directory/passkeys.ts";
import type { ActionRecord } from "./record.ts";

/** A vote's assertion, which the gate has checked against this action and revision. */
export interface Signed extends Use {
  digest: string;
  salt: string;
  assertion: Assertion;
}

/**
 * Spends and logs the assertion, or refuses a vote that needs one. The vote's entry must follow.
 * Returns the passkey's id.
 */
export function takeAssertion(
  context: Context,
  action: ActionRecord,
  signed: Signed | undefined,
): string | undefined {
  const { draft, actor, dryRun } = context;
  if (!signed) {
    // The console shows what a vote would come to before it asks for the passkey.
    if (!action.routing?.passkey || (dryRun && actor.channel === "console")) return undefined;
    if (context.pretendsPasskeys) return "pretended";
    throw new AskfirstError("passkey_required", context.refusalsFor(actor).needsPasskey(action.id));
  }
  const { digest, at, assertion } = signed;
  const { userHandle: _, ...response } = assertion.response;
  const logged: Json = { id: assertion.id, response };
  draft.putPerson(afterUse(context, actor.id, signed), {
    event: "action.signed",
    actor: system(action.tenant),
    action: action.id,
    details: { person: actor.id, revision: action.revision, digest, at, assertion: logged },
  });
  return signed.passkey;
}
