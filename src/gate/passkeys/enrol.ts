import { findPerson, requirePerson } from "../../actions/access.ts";
import {
  addPasskey,
  afterUse,
  badAssertion,
  isFresh,
  removeOwnPasskey,
} from "../../actions/directory/passkeys.ts";
import { AskfirstError } from "../../fault.ts";
import type { InputOf } from "../../operations/table.ts";
import type { PublicPasskey } from "../../people/passkey.ts";
import type { PersonRecord } from "../../people/person.ts";
import { readPerson } from "../../store/directory.ts";
import type { Call, Handlers } from "../call.ts";
import { requestPasskey } from "../changes/passkey.ts";
import type { Core } from "../core.ts";
import {
  challengeFor,
  checkAnswer,
  passkeySite,
  requireSite,
  secretChallenge,
} from "./ceremony.ts";

export async function callerOf({ core, actor }: Call): Promise<PersonRecord> {
  const person = await readPerson(core.database, requirePerson(actor).id);
  if (!person) throw new AskfirstError("unauthorized", "You are no longer in the directory.");
  return person;
}

async function checkCreated(
  core: Core,
  person: string,
  { at, created: { id, response } }: InputOf<"enrolPasskey">,
): Promise<PublicPasskey> {
  const site = requireSite(core);
  const { verifyRegistrationResponse } = await import("@simplewebauthn/server");
  const checked = await verifyRegistrationResponse({
    response: { id, rawId: id, type: "public-key", response, clientExtensionResults: {} },
    expectedChallenge: secretChallenge(core, "enrol", at, person),
    expectedOrigin: site,
    expectedRPID: new URL(site).hostname,
    requireUserVerification: true,
  }).catch(() => undefined);
  if (!checked?.verified || !isFresh(at, core.now())) throw badAssertion();
  const { credential } = checked.registrationInfo;
  const publicKey = Buffer.from(credential.publicKey).toString("base64url");
  return { passkey: credential.id, publicKey, site };
}

export const enrolmentHandlers = {
  async passkeys(call) {
    const { passkeys } = await callerOf(call);
    const { administration } = await call.core.policy();
    return {
      items: passkeys?.map(({ passkey, createdAt }) => ({ id: passkey, createdAt })) ?? [],
      next: !passkeys ? "first" : administration ? "approval" : "proof",
      site: passkeySite(call.core) ?? null,
    };
  },

  /** One challenge serves both the new passkey and the proof by an earlier one. */
  async enrolmentChallenge(call) {
    const { core } = call;
    const [person, at] = [await callerOf(call), core.now()];
    const challenge = challengeFor(core, at, secretChallenge(core, "enrol", at, person.id), person);
    return { ...challenge, user: Buffer.from(person.id).toString("base64url") };
  },

  async enrolPasskey(call) {
    const { core, actor } = call;
    const [input, caller] = [call.input(), await callerOf(call)];
    const key = await checkCreated(core, caller.id, input);
    const challenge = secretChallenge(core, "enrol", input.at, caller.id);
    const use = input.proof && (await checkAnswer(core, caller, input.proof, challenge));
    return call.command((context) => {
      const person = findPerson(context.draft, actor.name);
      if (person.passkeys && context.administration()) {
        return { waits: requestPasskey(context, person, key) };
      }
      // Otherwise whoever opened a mailed link could enrol, and approve.
      if (person.passkeys && !use) {
        throw new AskfirstError("passkey_required", "Another passkey needs one that you have.");
      }
      addPasskey(context, use ? afterUse(context, person.id, use) : person, key);
      return {};
    });
  },

  removePasskey: (call) => call.command((context, { id }) => removeOwnPasskey(context, id)),
} satisfies Partial<Handlers>;
