import { badAssertion } from "../../actions/directory/passkeys.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { masked } from "../../actions/secrets.ts";
import { callDigest, callHash, challengeOf } from "../../audit/assertion.ts";
import { AskfirstError } from "../../fault.ts";
import { toolFor } from "../../policy/observe/tool-for.ts";
import type { Call, Handlers } from "../call.ts";
import { approving } from "../votes.ts";
import { challengeFor, checkAnswer, secretChallenge } from "./ceremony.ts";
import { callerOf } from "./enrol.ts";

/** A revision's arguments never change, so this holds for as long as the vote may name it. */
async function statementOn({ core, actor }: Call, action: ActionRecord, at: number) {
  const { tenant, id, revision, tool } = action;
  const declared = toolFor(await core.policies.read(action.policy), action);
  const salt = secretChallenge(core, `${id} ${revision}`, at, actor.id);
  const digest = callDigest(salt, callHash(tool, masked(declared, action, "secret").args));
  return { salt, digest, challenge: challengeOf({ tenant, action: id, revision, digest, at }) };
}

async function revisionOf(call: Call, revision: number): Promise<ActionRecord> {
  const action = await call.core.read(call.actor, call.id());
  if (action.revision === revision) return action;
  throw new AskfirstError("stale_revision", "The action has changed. Look at it again.");
}

export const signedVoteHandlers = {
  async approvalChallenge(call) {
    const action = await revisionOf(call, call.input().revision);
    const [person, at] = [await callerOf(call), call.core.now()];
    if (!person.passkeys?.length) {
      throw new AskfirstError("passkey_required", "Add a passkey under Settings first.");
    }
    return challengeFor(call.core, at, (await statementOn(call, action, at)).challenge, person);
  },

  async approveSigned(call) {
    const { answer, ...vote } = call.input();
    const action = await revisionOf(call, vote.revision);
    const { challenge, salt, digest } = await statementOn(call, action, answer.at);
    const use = await checkAnswer(call.core, await callerOf(call), answer, challenge).catch(() =>
      call.refuse(badAssertion(), action.id),
    );
    const signed = { ...use, salt, digest, assertion: answer.assertion };
    const kind = action.mode === "suggest" ? "markDone" : "approve";
    return approving(call, () => ({ vote: kind, ...vote, signed }));
  },
} satisfies Partial<Handlers>;
