import type { AuthorizationCodeGrantChecks, ClientAuth, Configuration } from "openid-client";
import type { OidcSettings } from "./settings.ts";

export type Claims = Record<string, unknown>;

/**
 * The library's own also escapes "-", "." and "_". Google does not decode them, and its ids and
 * secrets hold nothing else that needs escaping. A server that does decode reads the same either way.
 */
function basic(secret: string): ClientAuth {
  return (_server, { client_id }, _body, headers) => {
    const pair = `${encodeURIComponent(client_id)}:${encodeURIComponent(secret)}`;
    headers.set("authorization", `Basic ${btoa(pair)}`);
  };
}

function refusesClient(error: unknown): boolean {
  const { status, error: code } = Object(error);
  return status === 401 || code === "invalid_client";
}

/** The gate as a client of one OpenID provider. The library is loaded at the first sign-in. */
export async function openProvider(settings: OidcSettings) {
  const client = await import("openid-client");
  const { issuer, clientId, clientSecret, groupsClaim } = settings;
  const options = {
    execute: issuer.startsWith("http:") ? [client.allowInsecureRequests] : [],
    timeout: 10,
  };
  const discover = (method: ClientAuth) =>
    client.discovery(new URL(issuer), clientId, undefined, method, options);
  const config = await discover(basic(clientSecret));
  const { scopes_supported: offered, userinfo_endpoint } = config.serverMetadata();
  let withPost: Configuration | undefined;

  /** Discovery does not say which method this client is registered for. A refusal spends no code. */
  async function exchange(url: URL, checks: AuthorizationCodeGrantChecks) {
    try {
      return await client.authorizationCodeGrant(config, url, checks);
    } catch (error) {
      if (!refusesClient(error)) throw error;
      withPost ??= await discover(client.ClientSecretPost(clientSecret));
      return client.authorizationCodeGrant(withPost, url, checks);
    }
  }

  return {
    async begin(redirect: string) {
      const verifier = client.randomPKCECodeVerifier();
      const [state, nonce] = [client.randomState(), client.randomNonce()];
      // Google refuses a request with a scope that it does not have.
      const hasGroups = offered?.includes("groups") ?? true;
      const { href } = client.buildAuthorizationUrl(config, {
        redirect_uri: redirect,
        scope: settings.scopes ?? (hasGroups ? "openid email groups" : "openid email"),
        code_challenge: await client.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        state,
        nonce,
      });
      return { href, verifier, state, nonce };
    },

    async claims(url: URL, checks: AuthorizationCodeGrantChecks): Promise<Claims> {
      const tokens = await exchange(url, checks);
      const identity = tokens.claims();
      const isPartial = identity?.email === undefined || identity[groupsClaim] === undefined;
      if (!identity || !isPartial || !userinfo_endpoint) return { ...identity };
      const more = await client.fetchUserInfo(config, tokens.access_token, identity.sub);
      return { ...identity, ...more };
    },
  };
}

/** Undefined if the provider says that it left them out, as Entra does past 200 groups. */
export function groupsIn(claims: Claims, name: string): string[] | undefined {
  if (claims[name] !== undefined) return [claims[name]].flat().map(String);
  const isLeftOut =
    Object.hasOwn(Object(claims._claim_names), name) || (name === "groups" && claims.hasgroups);
  return isLeftOut ? undefined : [];
}
