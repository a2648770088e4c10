import { findPerson } from "../../actions/access.ts";
import type { ChangeKind } from "../../actions/changes/kind.ts";
import { requestChange } from "../../actions/changes/request.ts";
import type { Context } from "../../actions/context.ts";
import { addPasskey, requireRoom } from "../../actions/directory/passkeys.ts";
import type { PublicPasskey } from "../../people/passkey.ts";
import type { PersonRecord } from "../../people/person.ts";

export const passkeyKind: ChangeKind<{ email: string; key: PublicPasskey }, void> = {
  name: "passkey",
  basis: ({ draft }, { email }) =>
    draft.personByEmail(email)?.passkeys?.map(({ passkey }) => passkey) ?? null,
  apply: (context, { email, key }) => addPasskey(context, findPerson(context.draft, email), key),
};

/** Another passkey, or one in place of a lost one. Returns the change's id if it waits. */
export function requestPasskey(context: Context, person: PersonRecord, key: PublicPasskey) {
  requireRoom(person);
  const { email, passkeys = [] } = person;
  const shown = { email, passkey: key.passkey.slice(0, 6), has: passkeys.length };
  const request = { data: { email, key }, shown, about: email };
  return requestChange(context, passkeyKind, request).pending?.id;
}
