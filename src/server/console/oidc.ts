import { issueTo, revokeAllOf } from "../../actions/directory/issue.ts";
import { isLastAdmin, isSameRoles } from "../../actions/directory/manage.ts";
import { check } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import { requestPerson, requestRoles } from "../../gate/changes/person.ts";
import type { Core } from "../../gate/core.ts";
import { newSecret } from "../../gate/directory-api.ts";
import { operator } from "../../people/actor.ts";
import { digestOf } from "../../people/credential.ts";
import { personInput } from "../../people/inputs.ts";
import { normalName } from "../../people/person.ts";
import { PROVIDER_ID } from "../../people/sign-in.ts";
import type { App, RequestContext } from "../context.ts";
import type { Attempts } from "./attempts.ts";
import { safeNext } from "./link.ts";
import { type Claims, groupsIn, openProvider } from "./provider.ts";
import { cookieOf, sessionCookie } from "./session.ts";
import type { OidcSettings } from "./settings.ts";

const FLOW_MS = 10 * 60_000;
/** Any site can make a browser begin a sign-in, and so must not be able to pile up cookies. */
const MOST_FLOWS = 5;
const CALLBACK = "/oidc/callback";

class GroupsLeftOut extends Error {
  override message =
    "The provider left this person's groups out of the token, as Entra does past 200. Have it send only the groups assigned to the application, or use app roles.";
}

/** Each flow has a cookie of its own, so that one tab's sign-in leaves another's alone. */
const suffixOf = (state: string) => `-${Buffer.from(state.slice(0, 8)).toString("hex")}`;

/** The authorization code flow with PKCE. The browser carries its state, so any node can end it. */
export function mountOidc(app: App, core: Core, settings: OidcSettings, attempts: Attempts): void {
  const flowCookie = () => cookieOf(core, "oidc", "Lax");
  let opened: Awaited<ReturnType<typeof openProvider>> | undefined;

  async function provider() {
    opened ??= await openProvider(settings);
    return opened;
  }

  async function begin(c: RequestContext): Promise<string> {
    const { href, verifier, state, nonce } = await (await provider()).begin(
      core.publicUrl + CALLBACK,
    );
    const flow = [verifier, state, nonce, safeNext(c.req.query("next"))];
    const cookie = flowCookie();
    cookie.write(c, flow.join(" "), FLOW_MS, suffixOf(state));
    for (const old of cookie.suffixes(c).slice(0, 1 - MOST_FLOWS)) cookie.clear(c, old);
    return href;
  }

  async function finish(c: RequestContext): Promise<string> {
    const suffix = suffixOf(c.req.query("state") ?? "");
    const [pkceCodeVerifier, expectedState, expectedNonce, next] =
      flowCookie().read(c, suffix)?.split(" ") ?? [];
    flowCookie().clear(c, suffix);
    if (!pkceCodeVerifier || !expectedState || !expectedNonce) {
      throw new AskfirstError("unauthorized", "This browser began no sign-in.");
    }
    const checks = { pkceCodeVerifier, expectedState, expectedNonce };
    // Any site can make a browser load these routes, so only a flow that it began counts as a try.
    const secret = await attempts.limit(c, async () => {
      const url = new URL(core.publicUrl + CALLBACK + new URL(c.req.url).search);
      return admit(core, settings, await (await provider()).claims(url, checks));
    });
    sessionCookie(core).write(c, secret, settings.recheckMs);
    return core.publicUrl + safeNext(next);
  }

  /** A person is in a browser here, so a fault goes to the sign-in page and not to a problem document. */
  const redirecting = (step: typeof begin) => async (c: RequestContext) => {
    c.header("cache-control", "no-store");
    try {
      return c.redirect(await step(c));
    } catch (error) {
      const other = error instanceof GroupsLeftOut ? "too_many_groups" : "provider";
      const code = error instanceof AskfirstError ? error.code : other;
      if (error instanceof Error) c.error = error;
      return c.redirect(`${core.publicUrl}/sign-in#problem=${code}`);
    }
  };
  app.get("/oidc/start", redirecting(begin));
  app.get(CALLBACK, redirecting(finish));
}

/** Sets the roles that the groups govern, keeps those given by hand, and returns a session's secret. */
async function admit(core: Core, settings: OidcSettings, claims: Claims) {
  const verified = claims.email_verified ?? settings.trustEmail;
  if (verified !== true && verified !== "true") {
    throw new AskfirstError("not_eligible", "The provider has not verified this address.");
  }
  const email = normalName(check(personInput.shape.email, claims.email, "email"));
  // The directory folds "ß" to "ss", but whoever owns one such address need not own the other.
  const claimed = String(claims.email).trim();
  if (claimed !== claimed.normalize("NFKC") || claimed.toLowerCase() !== email) {
    throw new AskfirstError("not_eligible", "This address could be taken for another.");
  }
  const groups = settings.roles.size > 0 ? groupsIn(claims, settings.groupsClaim) : [];
  if (!groups) throw new GroupsLeftOut();
  const granted = groups.flatMap((group) => settings.roles.get(group) ?? []);
  const governed = [...settings.roles.values()].flat();
  const secret = newSecret("session");
  await core.write({
    actor: { ...operator(settings.tenant, "console"), id: PROVIDER_ID, name: "OpenID Connect" },
    name: "sign-in",
    run(context) {
      const known = context.draft.personByEmail(email);
      const refusal = new AskfirstError("forbidden", "This person has no role here.");
      // An admin's removal outlasts the provider's groups.
      if (known?.removed) throw refusal;
      const staysAdmin = known !== undefined && isLastAdmin(context, known);
      const kept = (known?.roles ?? []).filter(
        (role) => !governed.includes(role) || (role === "admin" && staysAdmin),
      );
      const roles = [...new Set([...kept, ...granted])];
      const isChanged = !isSameRoles(known?.roles ?? [], roles);
      const { person, pending } = !isChanged
        ? { person: known, pending: undefined }
        : known
          ? requestRoles(context, email, { roles })
          : requestPerson(context, { email, roles });
      if (!person?.roles.length) {
        if (known) revokeAllOf(context, known);
        context.draft.keep();
        throw pending
          ? new AskfirstError("roles_pending", "Their roles wait for approval.")
          : refusal;
      }
      const [digest, lifetime] = [digestOf(secret), settings.recheckMs];
      issueTo(context, email, { kind: "session", digest, lifetime, origin: "provider" });
    },
  });
  return secret;
}
