import { check, identifier, type ProposeInput } from "../actions/inputs.ts";
import { propose } from "../actions/propose.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { ProposeOnce } from "../client/guard.ts";
import { copyOf } from "../json/data.ts";
import type { Actor } from "../people/actor.ts";
import { Call } from "./call.ts";
import type { Core } from "./core.ts";

/**
 * A grant is stored so that a repeated claim gets the same one. In the gate's own process no reply
 * is lost and `guard` repeats nothing, so its grant is signed only if the handler reads it.
 */
export function proposeOnceIn(core: Core, actor: Actor): ProposeOnce {
  return async (proposal, givenKey) => {
    const call = new Call<ProposeInput>(core, actor, "propose", { input: proposal });
    const { action, readGrant } = await call.command((context, input) => {
      const key = check(identifier, givenKey, "idempotency key");
      let readGrant: (() => string) | undefined;
      const grant = (_claim: unknown, running: ActionRecord) => {
        readGrant = context.grantSigner(running);
      };
      const { action } = propose({ ...context, grant }, input, key);
      return { action, readGrant };
    });
    if (!readGrant) return { action: await call.view(action) };
    const policy = await core.policies.read(action.policy);
    const view = () => core.viewUnder(policy, actor, action, "secrets");
    return { claim: { id: action.id, args: copyOf(action.args), view, grant: readGrant } };
  };
}
