import { isLive, type PersonalCredential } from "../../people/credential.ts";
import type { PersonRecord } from "../../people/person.ts";
import type { Context } from "../context.ts";
import { forgetPasskeys } from "./passkeys.ts";

/**
 * The first time that a person comes in by a way that no admin could have taken, whatever came of an
 * invitation ends, since the admin who made it may have kept it or used it.
 */
export function recordSignIn(
  context: Context,
  person: PersonRecord,
  way: NonNullable<PersonalCredential["origin"]> | "slack",
): void {
  const { draft, actor, now } = context;
  const signIn = way === "invitation" && person.signIn !== "own" ? "invited" : "own";
  const confirms = way === "provider" || way === "owner";
  if (signIn === person.signIn && !confirms) return;
  const confirmedAt = confirms ? now : person.confirmedAt;
  const details = { person: person.id, way };
  const admitted: PersonRecord = { ...person, signIn, confirmedAt };
  draft.putPerson(admitted, { event: "person.admitted", actor, details });
  if (signIn === person.signIn) return;
  if (person.signIn === "invited") forgetPasskeys(context, admitted);
  for (const credential of draft.credentialsOf(person.id)) {
    if (credential.kind === "key" || credential.origin !== "invitation") continue;
    if (!isLive(credential, now)) continue;
    const { id, kind } = credential;
    draft.putCredential(
      { ...credential, revokedAt: now },
      { event: "credential.revoked", actor, details: { credential: id, kind } },
    );
  }
}
