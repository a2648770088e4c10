import { findPerson, requireAdmin } from "../actions/access.ts";
import { issueTo, revoke } from "../actions/directory/issue.ts";
import { recordSignIn } from "../actions/directory/sign-in.ts";
import { check, identifier } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import { type Actor, DEFAULT_TENANT, operator } from "../people/actor.ts";
import { digestOf, isLive } from "../people/credential.ts";
import { actorOf, normalName, type PersonRecord } from "../people/person.ts";
import { isConfirmed, opensConsole, type Provider, providerOf } from "../people/sign-in.ts";
import { hasActed, readCredential } from "../store/directory.ts";
import { consoleWasOpened } from "../store/inbox.ts";
import { readSetting } from "../store/settings.ts";
import type { Core } from "./core.ts";
import { newSecret, refuseIfAnAdmins } from "./directory-api.ts";

export const SESSION_MS = 7 * 86_400_000;

/** Says which provider decides, if any. Resolves to whether one that did decide no longer does. */
export async function declareProvider(core: Core, provider?: Provider): Promise<boolean> {
  const before = (await readSetting(core.database, "provider")) ?? undefined;
  const tenant = provider?.tenant ?? before?.tenant;
  const isSame = before?.tenant === provider?.tenant && before?.recheckMs === provider?.recheckMs;
  if (tenant === undefined || isSame) return false;
  const next = provider ? { tenant, recheckMs: provider.recheckMs } : null;
  await core.write({
    actor: operator(tenant, "cli"),
    name: "configure-sign-in",
    run({ draft, actor }) {
      const details = { recheckMs: next?.recheckMs ?? null };
      draft.putSetting("provider", next, { event: "provider.configured", actor, details });
    },
  });
  return provider === undefined;
}

/** An admin's link for someone who has never signed in, or for themselves. Returns its secret. */
export async function invite(core: Core, by: Actor, given: string, lifetime: number) {
  const email = normalName(check(identifier, given, "email"));
  const secret = newSecret("link");
  const acted = await hasActed(core.database, by.tenant, email);
  await core.write({
    actor: by,
    name: "issue-link",
    run(context) {
      const { draft, actor } = context;
      requireAdmin(actor);
      const person = findPerson(draft, email);
      const isNew = (person.signIn ?? (acted ? "own" : "never")) === "never";
      const hasProvider = providerOf(draft.setting("provider"), actor.tenant) !== undefined;
      const isOther = person.id !== actor.id;
      const why = [
        hasProvider && "People sign in through the identity provider.",
        isOther && !isNew && "This person has signed in before.",
        isOther && context.administration() && "With their link, you could vote as two people.",
      ].find(Boolean);
      if (why) {
        const how = 'Only whoever runs the gate can make them a link, with "askfirst people link".';
        throw new AskfirstError("own_sign_in", `${why} ${how}`);
      }
      issueTo(context, email, {
        kind: "link",
        digest: digestOf(secret),
        lifetime,
        origin: "invitation",
      });
    },
  });
  return secret;
}

/** Slack has said who they are. False if their provider has yet to say so again. */
export async function admitFromSlack(core: Core, person: PersonRecord): Promise<boolean> {
  if (!isConfirmed(person, await core.records.provider(person.tenant), core.now())) return false;
  if (person.signIn === "own") return true;
  await core.write({
    actor: actorOf(person, "slack"),
    name: "sign-in",
    run: (context) => recordSignIn(context, findPerson(context.draft, person.email), "slack"),
  });
  return true;
}

function deadLink(): AskfirstError {
  return new AskfirstError("unauthorized", "This link has been used, has expired or is not valid.");
}

/** Whose link it is. Changes nothing. */
export async function readLink(core: Core, token: string) {
  const { credential, person, provider } =
    (await readCredential(core.database, digestOf(token))) ?? {};
  if (credential?.kind !== "link" || !isLive(credential, core.now())) throw deadLink();
  if (!person || person.removed) throw deadLink();
  if (!opensConsole(credential, provider)) throw deadLink();
  await refuseIfAnAdmins(core, credential, person);
  // A link that does not say who made it may be an admin's.
  const { id, origin = "invitation" } = credential;
  return { id, origin, person, lifetime: provider?.recheckMs ?? SESSION_MS };
}

/** Spends the link and starts the session in one commit, so two presses cannot both succeed. */
export async function redeemLink(core: Core, token: string) {
  const { id, origin, person, lifetime } = await readLink(core, token);
  const secret = newSecret("session");
  await core.write({
    actor: actorOf(person, "console"),
    name: "sign-in",
    run(context) {
      const link = context.draft.credential(id);
      if (!link || !isLive(link, context.now)) throw deadLink();
      revoke(context, link);
      const digest = digestOf(secret);
      issueTo(context, person.email, { kind: "session", digest, lifetime, origin });
    },
  });
  return { secret, lifetime };
}

export async function endSession(core: Core, actor: Actor, secret: string): Promise<void> {
  const found = await readCredential(core.database, digestOf(secret));
  await core.write({
    actor,
    name: "sign-out",
    run(context) {
      const session = found && context.draft.credential(found.credential.id);
      if (session) revoke(context, session);
    },
  });
}

/** The default tenant's earliest admin, and whether anyone there has been in the console yet. */
export async function firstAdmin({ database, records }: Core) {
  const people = await records.people(DEFAULT_TENANT);
  const admins = people.filter(({ roles }) => roles.includes("admin"));
  // Ids start with the time at which they were made.
  const [first] = admins.sort((a, b) => (a.id < b.id ? -1 : 1));
  return { first, wasOpened: await consoleWasOpened(database, DEFAULT_TENANT) };
}
