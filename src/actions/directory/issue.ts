import type { z } from "zod";
import { AskfirstError } from "../../fault.ts";
import {
  type Credential,
  isLive,
  type Key,
  type PersonalCredential,
} from "../../people/credential.ts";
import type { keyInput } from "../../people/inputs.ts";
import { normalName, type Person } from "../../people/person.ts";
import { findPerson, requireAdmin } from "../access.ts";
import type { Context } from "../context.ts";
import { recordSignIn } from "./sign-in.ts";

/** The people who may be behind the actor: a person themselves, or whoever made a key. */
export function peopleBehind({ actor, draft }: Context): string[] {
  if (actor.kind === "person") return [actor.id];
  if (actor.runBy !== undefined) return [actor.runBy];
  const key = draft.credential(actor.id);
  return (key?.kind === "key" && key.madeBy) || [];
}

export function createKey(
  context: Context,
  input: z.output<typeof keyInput>,
  { id, digest }: Pick<Key, "id" | "digest">,
): Key {
  const { draft, actor, now } = context;
  requireAdmin(actor);
  const madeBy = peopleBehind(context);
  const key: Key = {
    ...input,
    kind: "key",
    id,
    tenant: actor.tenant,
    digest,
    madeBy,
    createdAt: now,
  };
  draft.putCredential(key, { event: "key.created", actor, details: { key: id, ...input } });
  return key;
}

/** The caller has established the right to it that `origin` names. */
export function issueTo(
  context: Context,
  email: string,
  issued: Pick<PersonalCredential, "kind" | "digest"> & {
    origin: NonNullable<PersonalCredential["origin"]>;
    lifetime?: number | undefined;
  },
): void {
  const { draft, actor, now } = context;
  const person = findPerson(draft, email);
  const { kind, digest, lifetime, origin } = issued;
  if (kind !== "link") recordSignIn(context, person, origin);
  const id = context.newId("crd");
  const expiresAt = lifetime === undefined ? undefined : now + lifetime;
  const { tenant } = actor;
  const details = { credential: id, kind, origin, to: person.email };
  draft.putCredential(
    { kind, id, tenant, person: person.id, digest, origin, createdAt: now, expiresAt },
    { event: "credential.issued", actor, details },
  );
}

export function revoke(context: Context, credential: Credential): void {
  const { draft, actor, now } = context;
  if (!isLive(credential, now)) return;
  const event = credential.kind === "key" ? "key.revoked" : "credential.revoked";
  const details = { credential: credential.id, kind: credential.kind };
  draft.putCredential({ ...credential, revokedAt: now }, { event, actor, details });
}

export function revokeKey(context: Context, id: string): void {
  requireAdmin(context.actor);
  const key = context.draft.credential(id);
  if (key?.kind !== "key") throw new AskfirstError("not_found", "There is no key with that id.");
  revoke(context, key);
}

export function revokeAllOf(context: Context, person: Person): void {
  for (const credential of context.draft.credentialsOf(person.id)) revoke(context, credential);
}

export function revokeTokens(context: Context, email: string): void {
  const { actor, draft } = context;
  if (actor.kind !== "person" || actor.name !== normalName(email)) requireAdmin(actor);
  revokeAllOf(context, findPerson(draft, email));
}
