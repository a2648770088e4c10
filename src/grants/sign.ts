import { canonical } from "../json/canonical.ts";
import type { Json } from "../json/value.ts";
import { saltedDigest } from "./digest.ts";
import { randomToken } from "./random.ts";
import type { SigningKey } from "./signing-key.ts";
import { signToken } from "./token.ts";

export interface GrantFields {
  issuer: string;
  audience: string;
  action: string;
  tenant: string;
  tool: string;
  revision: number;
  args: Json;
  standing?: { id: string; by: string } | undefined;
  observed?: { decision: "ask" | "block"; code: string } | undefined;
  /** Epoch milliseconds. */
  now: number;
  /** Epoch milliseconds, rounded down to a second so that a grant never outlives it. */
  expiresAt: number;
}

/** Each call makes a new `jti`, which can be spent on its own: sign once for a claim. */
export function signGrant(fields: GrantFields, key: SigningKey): string {
  const salt = randomToken();
  const claims = {
    iss: fields.issuer,
    aud: fields.audience,
    sub: fields.action,
    tenant: fields.tenant,
    tool: fields.tool,
    rev: fields.revision,
    ...(fields.standing && { standing: fields.standing }),
    ...(fields.observed && { observed: fields.observed }),
    jti: randomToken(),
    iat: Math.floor(fields.now / 1000),
    exp: Math.floor(fields.expiresAt / 1000),
    salt,
    digest: saltedDigest(salt, canonical(fields.args)),
  };
  return signToken("grant", claims, key);
}
