import { randomBytes } from "node:crypto";
import { requireAdmin } from "../actions/access.ts";
import { createKey, issueTo, revokeKey, revokeTokens } from "../actions/directory/issue.ts";
import {
  addPerson,
  changePerson,
  removePerson,
  setPreferences,
} from "../actions/directory/manage.ts";
import { check, identifier, noInput, pageInput } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import { isoTime } from "../messages/view.ts";
import type { Api, KeyView } from "../operations/api.ts";
import { listOver } from "../operations/pages.ts";
import { type Actor, type Channel, isOperator, seesTenant } from "../people/actor.ts";
import {
  type Credential,
  digestOf,
  isLive,
  type Key,
  type PersonalCredential,
} from "../people/credential.ts";
import { keyInput, personChange, personInput, preferencesInput } from "../people/inputs.ts";
import { actorOf, personView } from "../people/person.ts";
import { isConfirmed, opensConsole, unconfirmed } from "../people/sign-in.ts";
import { readProvider } from "../store/directory.ts";
import { listKeys, listPeople } from "../store/lists.ts";
import { commandsOf } from "./commands.ts";
import type { Core } from "./core.ts";

type PeopleMethods =
  "people" | "addPerson" | "changePerson" | "removePerson" | "revokeTokens" | "setPreferences";

/** The prefix lets a person, and a secret scanner, tell what a leaked credential is. */
export function newSecret(kind: Credential["kind"]): string {
  return `af${kind[0]}_${randomBytes(32).toString("hex")}`;
}

export function directoryApi(
  core: Core,
  actor: Actor,
): Pick<Api, "whoami" | PeopleMethods | "keys" | "createKey" | "revokeKey"> {
  const { database } = core;
  const { command, commandOn } = commandsOf(core, actor);
  const { kind, tenant, name, roles } = actor;
  return {
    whoami: async () => ({ kind, tenant, name, roles }),
    people: listOver(async (query) => {
      if (!seesTenant(actor)) requireAdmin(actor);
      const { items, next } = await listPeople(database, actor, check(pageInput, query));
      return { items: items.map(personView), next };
    }),
    addPerson: (input) => command("add-person", personInput, input, addPerson).then(personView),
    changePerson: (email, input) =>
      commandOn("change-person", email, personChange, input, changePerson).then(personView),
    removePerson: (email) => commandOn("remove-person", email, noInput, {}, removePerson),
    revokeTokens: (email) => commandOn("revoke-tokens", email, noInput, {}, revokeTokens),
    setPreferences: (input) =>
      command("set-preferences", preferencesInput, input, setPreferences).then(personView),
    keys: listOver(async (query) => {
      if (!seesTenant(actor)) requireAdmin(actor);
      const { items, next } = await listKeys(database, actor, check(pageInput, query));
      return { items: items.map(keyView), next };
    }),
    async createKey(given) {
      const key = newSecret("key");
      const created = await command("create-key", keyInput, given, (context, input) =>
        createKey(context, input, digestOf(key)),
      );
      return { ...keyView(created), key };
    },
    revokeKey: (id) => commandOn("revoke-key", id, noInput, {}, revokeKey),
  };
}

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
  const { database, now } = core;
  const { credential, person } = (await core.credential(digestOf(secret.trim()))) ?? {};
  const accepted = channel === "console" ? ["session"] : ["key", "token"];
  if (credential && accepted.includes(credential.kind) && isLive(credential, now())) {
    if (credential.kind === "key") {
      const { id, tenant, name, roles, tools } = credential;
      return { kind: "key", id, tenant, name, roles, tools, channel };
    }
    if (person && !person.removed) {
      const provider = await readProvider(database, person.tenant);
      const isAdmitted = credential.kind === "token" || opensConsole(credential, provider);
      if (!isAdmitted || !isConfirmed(person, provider, now())) throw unconfirmed();
      return actorOf(person, channel);
    }
  }
  throw new AskfirstError("unauthorized", "The key or token is unknown, expired or revoked.");
}
