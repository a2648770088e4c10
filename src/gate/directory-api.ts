import { randomBytes } from "node:crypto";
import { requireAdmin } from "../actions/access.ts";
import { createKey, issueTo, revokeKey, revokeTokens } from "../actions/directory/issue.ts";
import {
  addPerson,
  changePerson,
  removePerson,
  setPreferences,
} from "../actions/directory/manage.ts";
import { check, identifier } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import { isoTime } from "../messages/view.ts";
import type { KeyView } from "../operations/api.ts";
import { type Actor, type Channel, isOperator, seesTenant } from "../people/actor.ts";
import {
  type Credential,
  digestOf,
  isLive,
  type Key,
  type PersonalCredential,
} from "../people/credential.ts";
import { actorOf, personView } from "../people/person.ts";
import { isConfirmed, opensConsole, unconfirmed } from "../people/sign-in.ts";
import { listKeys, listPeople } from "../store/lists.ts";
import type { Handlers } from "./call.ts";
import type { Core } from "./core.ts";

/** The prefix lets a person, and a secret scanner, tell what a leaked credential is. */
export function newSecret(kind: Credential["kind"]): string {
  return `af${kind[0]}_${randomBytes(32).toString("hex")}`;
}

export const directoryHandlers = {
  whoami: async ({ actor: { kind, tenant, name, roles } }) => ({ kind, tenant, name, roles }),
  async people(call) {
    if (!seesTenant(call.actor)) requireAdmin(call.actor);
    const { items, next } = await listPeople(call.core.database, call.actor, call.input());
    return { items: items.map(personView), next };
  },
  addPerson: (call) => call.command(addPerson).then(personView),
  changePerson: (call) => call.commandOn(changePerson).then(personView),
  removePerson: (call) => call.commandOn(removePerson),
  revokeTokens: (call) => call.commandOn(revokeTokens),
  setPreferences: (call) => call.command(setPreferences).then(personView),
  async keys(call) {
    if (!seesTenant(call.actor)) requireAdmin(call.actor);
    const { items, next } = await listKeys(call.core.database, call.actor, call.input());
    return { items: items.map(keyView), next };
  },
  async createKey(call) {
    const key = newSecret("key");
    const created = await call.command((context, input) =>
      createKey(context, input, digestOf(key)),
    );
    return { ...keyView(created), key };
  },
  revokeKey: (call) => call.commandOn(revokeKey),
} satisfies Partial<Handlers>;

function keyView({ id, name, roles, tools, createdAt, revokedAt }: Key): KeyView {
  const revoked = revokedAt === undefined ? undefined : isoTime(revokedAt);
  return { id, name, roles, tools, createdAt: isoTime(createdAt), revokedAt: revoked };
}

/**
 * For the owner of the data folder, and for the gate's own messages. Returns the secret, which is
 * shown this once and stored only as a hash.
 */
export async function issue(
  core: Core,
  by: Actor,
  email: string,
  kind: PersonalCredential["kind"],
  lifetime?: number,
): Promise<string> {
  const secret = newSecret(kind);
  const to = check(identifier, email, "email");
  await core.write({
    actor: by,
    name: `issue-${kind}`,
    run(context) {
      if (!isOperator(by)) {
        throw new AskfirstError("forbidden", "Only the owner of the data folder can issue this.");
      }
      const origin = by.channel === "system" ? "message" : "owner";
      issueTo(context, to, { kind, digest: digestOf(secret), lifetime, origin });
    },
  });
  return secret;
}

/** A session counts only in the console, which takes nothing else. A link is no credential yet. */
export async function authenticate(core: Core, secret: string, channel: Channel): Promise<Actor> {
  const { now } = core;
  const { credential, person } = (await core.credential(digestOf(secret.trim()))) ?? {};
  const accepted = channel === "console" ? ["session"] : ["key", "token"];
  if (credential && accepted.includes(credential.kind) && isLive(credential, now())) {
    if (credential.kind === "key") {
      const { id, tenant, name, roles, tools } = credential;
      return { kind: "key", id, tenant, name, roles, tools, channel };
    }
    if (person && !person.removed) {
      const provider = await core.records.provider(person.tenant);
      const isAdmitted = credential.kind === "token" || opensConsole(credential, provider);
      if (!isAdmitted || !isConfirmed(person, provider, now())) throw unconfirmed();
      return actorOf(person, channel);
    }
  }
  throw new AskfirstError("unauthorized", "The key or token is unknown, expired or revoked.");
}
