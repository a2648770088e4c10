import { randomBytes } from "node:crypto";
import { requireAdmin } from "../actions/access.ts";
import { endOutdated } from "../actions/changes/settle.ts";
import type { Context } from "../actions/context.ts";
import { issueTo, revokeKey, revokeTokens } from "../actions/directory/issue.ts";
import { removePerson, setPreferences } from "../actions/directory/manage.ts";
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
import { actorOf, type PersonRecord, personView } from "../people/person.ts";
import { isConfirmed, mayBeAnAdmins, opensConsole, unconfirmed } from "../people/sign-in.ts";
import { listKeys, listPeople } from "../store/lists.ts";
import type { Call, Handlers } from "./call.ts";
import { requestKey } from "./changes/key.ts";
import { type Enrolled, requestPerson, requestRoles } from "./changes/person.ts";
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
  addPerson: async (call) => enrolledView(call, await call.command(requestPerson)),
  changePerson: async (call) => enrolledView(call, await call.commandOn(tidily(requestRoles))),
  removePerson: (call) => call.commandOn(tidily(removePerson)),
  revokeTokens: (call) => call.commandOn(revokeTokens),
  setPreferences: (call) => call.command(setPreferences).then(personView),
  async keys(call) {
    if (!seesTenant(call.actor)) requireAdmin(call.actor);
    const { items, next } = await listKeys(call.core.database, call.actor, call.input());
    return { items: items.map(keyView), next };
  },
  async createKey(call) {
    const key = newSecret("key");
    const { key: created, pending } = await call.command((context, input) =>
      requestKey(context, input, digestOf(key)),
    );
    return { ...keyView(created), key, pending: pending && (await call.view(pending)) };
  },
  revokeKey: (call) => call.commandOn(tidily(revokeKey)),
} satisfies Partial<Handlers>;

/** Runs a command, and then ends the waiting changes that it has overtaken. */
function tidily<Input, Result>(run: (context: Context, id: string, input: Input) => Result) {
  return (context: Context, id: string, input: Input): Result => {
    const result = run(context, id, input);
    endOutdated(context);
    return result;
  };
}

async function enrolledView(call: Call, { person, pending }: Enrolled) {
  return { ...personView(person), ...(pending && { pending: await call.view(pending) }) };
}

function keyView({
  id,
  name,
  roles,
  tools,
  createdAt,
  revokedAt,
}: Omit<Key, "kind" | "tenant" | "digest">): KeyView {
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

/** Under `administration`, an invitation proves nothing: its admin could vote as its person. */
export async function refuseIfAnAdmins(
  core: Core,
  credential: PersonalCredential,
  person: PersonRecord,
) {
  if (!mayBeAnAdmins(credential, person)) return;
  if (!(await core.records.activePolicy())?.administration) return;
  const message =
    'An admin\'s invitation no longer signs anyone in. Use a link from your own mailbox, or from "askfirst people link".';
  throw new AskfirstError("unauthorized", message);
}

/** A session counts only in the console, which takes nothing else. A link is no credential yet. */
export async function authenticate(core: Core, secret: string, channel: Channel): Promise<Actor> {
  const { now } = core;
  const { credential, person, provider } = (await core.credential(digestOf(secret.trim()))) ?? {};
  const accepted = channel === "console" ? ["session"] : ["key", "token"];
  if (credential && accepted.includes(credential.kind) && isLive(credential, now())) {
    if (credential.kind === "key") {
      const { id, tenant, name, roles, tools } = credential;
      return { kind: "key", id, tenant, name, roles, tools, channel };
    }
    if (person && !person.removed) {
      const isAdmitted = credential.kind === "token" || opensConsole(credential, provider);
      if (!isAdmitted || !isConfirmed(person, provider, now())) throw unconfirmed();
      await refuseIfAnAdmins(core, credential, person);
      return actorOf(person, channel);
    }
  }
  throw new AskfirstError("unauthorized", "The key or token is unknown, expired or revoked.");
}
