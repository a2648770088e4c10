import { findPerson, requireAdmin } from "../actions/access.ts";
import { issueTo } from "../actions/directory/issue.ts";
import { recordSignIn } from "../actions/directory/sign-in.ts";
import { check, identifier } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import { type Actor, operator } from "../people/actor.ts";
import { digestOf } from "../people/credential.ts";
import { actorOf, normalName, type PersonRecord } from "../people/person.ts";
import { isConfirmed, type Provider, providerOf } from "../people/sign-in.ts";
import { hasActed, readProvider } from "../store/directory.ts";
import { readSetting } from "../store/settings.ts";
import type { Core } from "./core.ts";
import { newSecret } from "./directory-api.ts";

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
      if (hasProvider || !(isNew || person.id === actor.id)) {
        const why = hasProvider
          ? "People sign in through the identity provider."
          : "This person has signed in before.";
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
  const { database, now } = core;
  if (!isConfirmed(person, await readProvider(database, person.tenant), now())) return false;
  if (person.signIn === "own") return true;
  await core.write({
    actor: actorOf(person, "slack"),
    name: "sign-in",
    run: (context) => recordSignIn(context, findPerson(context.draft, person.email), "slack"),
  });
  return true;
}
