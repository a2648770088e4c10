import { z } from "zod";
import { check } from "../../actions/inputs.ts";
import { parseJson } from "../../json/parse.ts";
import { DEFAULT_TENANT } from "../../people/actor.ts";
import { label } from "../../people/inputs.ts";
import { parseDuration } from "../../policy/read/duration.ts";

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** The roles that each of the provider's groups gives. */
  roles: ReadonlyMap<string, readonly string[]>;
  groupsClaim: string;
  scopes?: string | undefined;
  /** How long the provider's word for a person holds. */
  recheckMs: number;
  tenant: string;
  /** The provider sends no `email_verified`, and only its administrators can set an address. */
  trustEmail: boolean;
}

export interface ConsoleSettings {
  oidc?: OidcSettings | undefined;
  /** A proxy in front adds the caller's address to `X-Forwarded-For`. */
  behindProxy?: boolean | undefined;
}

const rolesForm = 'must be JSON such as {"Finance team": ["finance"]}';
const required = z.string("must be set for OpenID Connect");

const roleMap = required
  .transform((text) => {
    try {
      return parseJson(text);
    } catch {
      return null;
    }
  })
  .pipe(z.record(z.string(), z.union([label, z.array(label)], rolesForm), rolesForm));

const issuer = required.refine(
  (url) =>
    /^(?:https:\/\/|http:\/\/(?:127\.0\.0\.1|localhost|\[::1\])(?:[:/]|$))/.test(url) &&
    URL.canParse(url),
  "must be an https:// address",
);

const oidcVariables = z.object({
  ASKFIRST_OIDC_ISSUER: issuer,
  ASKFIRST_OIDC_CLIENT_ID: required,
  ASKFIRST_OIDC_CLIENT_SECRET: required,
  ASKFIRST_OIDC_ROLES: roleMap.default({}),
  ASKFIRST_OIDC_GROUPS_CLAIM: z.string().default("groups"),
  ASKFIRST_OIDC_SCOPES: z.string().optional(),
  ASKFIRST_OIDC_RECHECK: z
    .string()
    .default("12h")
    .transform((text) => parseDuration(text) ?? 0)
    .refine((ms) => ms >= 60_000 && ms <= 7 * 86_400_000, "must be from 1m to 7d, such as 12h"),
  ASKFIRST_OIDC_TENANT: label.default(DEFAULT_TENANT),
  ASKFIRST_OIDC_TRUST_EMAIL: z.stringbool().default(false),
});

const proxyVariables = z.object({ ASKFIRST_BEHIND_PROXY: z.stringbool().default(false) });

/** Throws `invalid_request` with the name of a variable that is missing or wrong. */
export function consoleSettings(environment: NodeJS.ProcessEnv): ConsoleSettings {
  const set = Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value?.trim() ? [[name, value.trim()]] : [],
    ),
  );
  const behindProxy = check(proxyVariables, set).ASKFIRST_BEHIND_PROXY;
  if (!Object.keys(set).some((name) => name.startsWith("ASKFIRST_OIDC_"))) return { behindProxy };
  const given = check(oidcVariables, set);
  const groups = Object.entries(given.ASKFIRST_OIDC_ROLES);
  const oidc = {
    issuer: given.ASKFIRST_OIDC_ISSUER,
    clientId: given.ASKFIRST_OIDC_CLIENT_ID,
    clientSecret: given.ASKFIRST_OIDC_CLIENT_SECRET,
    roles: new Map(groups.map(([group, roles]) => [group, [roles].flat()])),
    groupsClaim: given.ASKFIRST_OIDC_GROUPS_CLAIM,
    scopes: given.ASKFIRST_OIDC_SCOPES,
    recheckMs: given.ASKFIRST_OIDC_RECHECK,
    tenant: given.ASKFIRST_OIDC_TENANT,
    trustEmail: given.ASKFIRST_OIDC_TRUST_EMAIL,
  };
  return { behindProxy, oidc };
}
