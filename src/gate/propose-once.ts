import { check, identifier, proposeInput } from "../actions/inputs.ts";
import { propose } from "../actions/propose.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { ProposeOnce } from "../client/guard.ts";
import type { Actor } from "../people/actor.ts";
import { commandsOf } from "./commands.ts";
import type { Core } from "./core.ts";

/**
 * A grant is stored so that a repeated claim gets the same one. In the gate's own process no reply
 * is lost and `guard` repeats nothing, so its grant is signed only if the handler reads it.
 */
export function proposeOnceIn(core: Core, actor: Actor): ProposeOnce {
  return async (proposal, key) => {
    const { action, readGrant } = await commandsOf(core, actor).command("propose", proposeInput, proposal, (context, input) => {
      let readGrant: (() => string) | undefined;
      const grant = (_: unknown, running: ActionRecord) => {
        readGrant = context.grantSigner(running);
      };
      const { action } = propose({ ...context, grant }, input, check(identifier, key, "idempotency key"));
      return { action, readGrant };
    });
    return { action: await core.view(actor, action, readGrant && "secrets"), readGrant };
  };
}
