import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { issueTo, revoke } from "../../actions/directory/issue.ts";
import { AskfirstError } from "../../fault.ts";
import type { Core } from "../../gate/core.ts";
import { newSecret } from "../../gate/directory-api.ts";
import type { Actor } from "../../people/actor.ts";
import { digestOf, isLive } from "../../people/credential.ts";
import { actorOf } from "../../people/person.ts";
import { opensConsole } from "../../people/sign-in.ts";
import { readCredential, readProvider } from "../../store/directory.ts";
import type { RequestContext } from "../context.ts";

const SESSION_MS = 7 * 86_400_000;

/** One of the console's cookies. Scripts never see it, and over HTTPS it is bound to the host. */
export function cookieOf(core: Core, purpose: string, sameSite: "Strict" | "Lax") {
  const secure = core.publicUrl?.startsWith("https:") ?? false;
  // Cookies ignore the port, so two gates on one machine need different names.
  const gate = core.keyring.keyedHash("cookie").slice(0, 8);
  const name = `${secure ? "__Host-" : ""}askfirst-${purpose}-${gate}`;
  const options = { path: "/", httpOnly: true, secure, sameSite };
  return {
    read: (c: RequestContext) => getCookie(c, name),
    write: (c: RequestContext, value: string, lifetimeMs: number) =>
      setCookie(c, name, value, { ...options, maxAge: lifetimeMs / 1000 }),
    clear: (c: RequestContext) => deleteCookie(c, name, options),
  };
}

export const sessionCookie = (core: Core) => cookieOf(core, "session", "Strict");

/** Reads the directory on every request, so a removal takes effect at once. */
export async function identifyBySession(c: RequestContext, core: Core): Promise<Actor> {
  const secret = sessionCookie(core).read(c);
  if (!secret) throw new AskfirstError("unauthorized", "Sign in first.");
  return core.authenticate(secret, "console");
}

function deadLink(): AskfirstError {
  return new AskfirstError("unauthorized", "This link has been used, has expired or is not valid.");
}

/** Whose link it is. Changes nothing. */
export async function readLink(core: Core, token: string) {
  const { credential, person } = (await readCredential(core.database, digestOf(token))) ?? {};
  if (credential?.kind !== "link" || !isLive(credential, core.now())) throw deadLink();
  if (!person || person.removed) throw deadLink();
  const provider = await readProvider(core.database, person.tenant);
  if (!opensConsole(credential, provider)) throw deadLink();
  // A link that does not say who made it may be an admin's.
  const { id, origin = "invitation" } = credential;
  return { id, origin, person, lifetime: provider?.recheckMs ?? SESSION_MS };
}

/** Spends the link and starts the session in one commit, so two presses cannot both succeed. */
export async function signInByLink(c: RequestContext, core: Core, token: string): Promise<void> {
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
  sessionCookie(core).write(c, secret, lifetime);
}

export async function signOut(c: RequestContext, core: Core): Promise<void> {
  const cookie = sessionCookie(core);
  const found = await readCredential(core.database, digestOf(cookie.read(c) ?? ""));
  await core.write({
    actor: c.var.actor,
    name: "sign-out",
    run(context) {
      const session = found && context.draft.credential(found.credential.id);
      if (session) revoke(context, session);
    },
  });
  cookie.clear(c);
}
