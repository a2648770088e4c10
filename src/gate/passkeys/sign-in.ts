import { issueTo } from "../../actions/directory/issue.ts";
import { afterUse, badAssertion } from "../../actions/directory/passkeys.ts";
import type { Challenge } from "../../operations/console-replies.ts";
import { digestOf } from "../../people/credential.ts";
import type { Answer } from "../../people/passkey.ts";
import { actorOf } from "../../people/person.ts";
import { readPerson } from "../../store/directory.ts";
import type { Core } from "../core.ts";
import { newSecret } from "../directory-api.ts";
import { SESSION_MS } from "../sign-in.ts";
import { challengeFor, checkAnswer, secretChallenge } from "./ceremony.ts";

export function signInChallenge(core: Core): Challenge {
  const at = core.now();
  return challengeFor(core, at, secretChallenge(core, "sign-in", at));
}

/** Where an identity provider decides who gets in, a passkey signs nobody in. */
export async function signInByPasskey(core: Core, answer: Answer) {
  const id = Buffer.from(answer.assertion.response.userHandle ?? "", "base64url").toString();
  const person = /^[\w-]+$/.test(id) ? await readPerson(core.database, id) : undefined;
  const use = await checkAnswer(core, person, answer, secretChallenge(core, "sign-in", answer.at));
  if (!person || (await core.records.provider(person.tenant))) throw badAssertion();
  const secret = newSecret("session");
  await core.write({
    actor: actorOf(person, "console"),
    name: "sign-in",
    run(context) {
      const used = afterUse(context, person.id, use);
      const details = { person: person.id, way: "passkey" };
      context.draft.putPerson(used, { event: "person.admitted", actor: context.actor, details });
      // The admin who made an invitation may be the one who enrolled under it.
      const origin = used.signIn === "own" ? "passkey" : "invitation";
      const session = { digest: digestOf(secret), lifetime: SESSION_MS, origin } as const;
      issueTo(context, person.email, { kind: "session", ...session });
    },
  });
  return { secret, lifetime: SESSION_MS };
}
