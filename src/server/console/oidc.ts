import type { AuthorizationCodeGrantChecks, Configuration } from "openid-client";
import { check } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import type { Core } from "../../gate/core.ts";
import { newSecret } from "../../gate/directory-api.ts";
import { operator } from "../../people/actor.ts";
import { digestOf } from "../../people/credential.ts";
import { personInput } from "../../people/inputs.ts";
import { issueTo } from "../../people/issue.ts";
import { addPerson } from "../../people/manage.ts";
import { normalName } from "../../people/person.ts";
import type { App, RequestContext } from "../context.ts";
import type { Attempts } from "./attempts.ts";
import { safeNext } from "./link.ts";
import { cookieOf, sessionCookie } from "./session.ts";
import type { OidcSettings } from "./settings.ts";

/** Groups are read at sign-in only, so this is how long a change at the provider can go unseen. */
const SESSION_MS = 12 * 3_600_000;
const FLOW_MS = 10 * 60_000;
const CALLBACK = "/oidc/callback";

/** The authorization code flow with PKCE. The browser carries its state, so any node can end it. */
export function mountOidc(app: App, core: Core, settings: OidcSettings, attempts: Attempts): void {
  const flowCookie = () => cookieOf(core, "oidc", "Lax");
  let discovered: Configuration | undefined;

  async function provider() {
    const client = await import("openid-client");
    const { issuer, clientId, clientSecret } = settings;
    const execute = issuer.startsWith("http:") ? [client.allowInsecureRequests] : [];
    const secret = client.ClientSecretBasic(clientSecret);
    const options = { execute, timeout: 10 };
    discovered ??= await client.discovery(new URL(issuer), clientId, undefined, secret, options);
    return { client, config: discovered };
  }

  async function begin(c: RequestContext): Promise<string> {
    const { client, config } = await provider();
    const verifier = client.randomPKCECodeVerifier();
    const state = client.randomState();
    const nonce = client.randomNonce();
    flowCookie().write(
      c,
      [verifier, state, nonce, safeNext(c.req.query("next"))].join(" "),
      FLOW_MS,
    );
    return client.buildAuthorizationUrl(config, {
      redirect_uri: core.publicUrl + CALLBACK,
      scope: settings.scopes,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    }).href;
  }

  async function finish(c: RequestContext): Promise<string> {
    const [pkceCodeVerifier, expectedState, expectedNonce, next] =
      flowCookie().read(c)?.split(" ") ?? [];
    flowCookie().clear(c);
    if (!pkceCodeVerifier || !expectedState || !expectedNonce) {
      throw new AskfirstError("unauthorized", "This browser began no sign-in.");
    }
    const checks = { pkceCodeVerifier, expectedState, expectedNonce };
    // Any site can make a browser load these routes, so only a flow that it began counts as a try.
    const secret = await attempts.limit(c, async () =>
      admit(core, settings, await claimsOf(c, checks)),
    );
    sessionCookie(core).write(c, secret, SESSION_MS);
    return core.publicUrl + safeNext(next);
  }

  async function claimsOf(c: RequestContext, checks: AuthorizationCodeGrantChecks) {
    const { client, config } = await provider();
    const url = new URL(core.publicUrl + CALLBACK + new URL(c.req.url).search);
    const tokens = await client.authorizationCodeGrant(config, url, checks);
    const identity = tokens.claims();
    let claims: Record<string, unknown> = { ...identity };
    const partial = claims.email === undefined || claims[settings.groupsClaim] === undefined;
    if (identity && partial && config.serverMetadata().userinfo_endpoint) {
      claims = {
        ...claims,
        ...(await client.fetchUserInfo(config, tokens.access_token, identity.sub)),
      };
    }
    return claims;
  }

  /** A person is in a browser here, so a fault goes to the sign-in page and not to a problem document. */
  const redirecting = (step: typeof begin) => async (c: RequestContext) => {
    c.header("cache-control", "no-store");
    try {
      return c.redirect(await step(c));
    } catch (error) {
      const code = error instanceof AskfirstError ? error.code : "provider";
      if (error instanceof Error) c.error = error;
      return c.redirect(`${core.publicUrl}/sign-in#problem=${code}`);
    }
  };
  app.get("/oidc/start", redirecting(begin));
  app.get(CALLBACK, redirecting(finish));
}

/** Sets the roles that the groups govern, keeps those given by hand, and returns a session's secret. */
async function admit(core: Core, settings: OidcSettings, claims: Record<string, unknown>) {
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
  const groups = [claims[settings.groupsClaim]].flat();
  const granted = groups.flatMap((group) => settings.roles.get(String(group)) ?? []);
  const governed = [...settings.roles.values()].flat();
  const secret = newSecret("session");
  await core.write({
    actor: { ...operator(settings.tenant, "console"), id: "oidc", name: "OpenID Connect" },
    name: "sign-in",
    run(context) {
      const known = context.draft.personByEmail(email);
      const refusal = new AskfirstError("forbidden", "This person has no role here.");
      // An admin's removal outlasts the provider's groups.
      if (known?.removed) throw refusal;
      const had = known?.roles ?? [];
      const roles = [...new Set([...had.filter((role) => !governed.includes(role)), ...granted])];
      if (roles.length !== had.length || roles.some((role) => !had.includes(role))) {
        addPerson(context, { email, roles });
        context.draft.keep();
      }
      if (roles.length === 0) throw refusal;
      issueTo(context, email, { kind: "session", digest: digestOf(secret), lifetime: SESSION_MS });
    },
  });
  return secret;
}
