import { z } from "zod";
import { AskfirstError, messageOf } from "../fault.ts";
import { canonical } from "../json/canonical.ts";
import { quote } from "../json/quote.ts";
import { snapshot } from "../json/snapshot.ts";
import type { Json } from "../json/value.ts";
import type { Observed } from "../policy/decision.ts";
import { saltedDigest } from "./digest.ts";
import { publicKeys } from "./public-keys.ts";
import type { Jwks } from "./signing-key.ts";
import { type TokenCheck, TokenRefused, verifyToken } from "./token.ts";
import type { UsedGrants } from "./used-grants.ts";

export const DEFAULT_ISSUER = "askfirst";

export interface ExpectedGrant {
  /** The gate's JWKS, or its URL. */
  keys: Jwks | URL | string;
  tool: string;
  /** The arguments that are about to be run. */
  args: unknown;
  tenant: string;
  used: UsedGrants;
  /** Default "askfirst". */
  issuer?: string;
  /** Default: the tool's name. */
  audience?: string;
  /** Also take a call that ran only because its tool is observed. By default it is refused. */
  acceptObserved?: boolean;
  /** Epoch milliseconds. Default `Date.now`. */
  now?: () => number;
}

export interface VerifiedGrant {
  /** The action's id, which is the idempotency key for the effect. */
  action: string;
  tenant: string;
  tool: string;
  revision: number;
  /** A private copy of the arguments that were checked. */
  args: Json;
  /** Set if a standing approval covered the call, which nobody looked at. */
  standing?: { id: string; by: string };
  /** Set, under `acceptObserved`, if nothing allowed or approved it: what would have happened. */
  observed?: Observed;
  jti: string;
  /** Epoch milliseconds. */
  expiresAt: number;
}

type Check =
  | TokenCheck
  | "options"
  | "claims"
  | "issuer"
  | "audience"
  | "tenant"
  | "tool"
  | "arguments"
  | "observed"
  | "expiry"
  | "single use";

const text = z.string().min(1);

const claimsShape = z.object({
  iss: text,
  aud: text,
  sub: text,
  tenant: text,
  tool: text,
  rev: z.int(),
  standing: z.object({ id: text, by: text }).optional(),
  observed: z.object({ decision: z.enum(["ask", "block"]), code: text }).optional(),
  jti: text,
  exp: z.int(),
  salt: text,
  digest: text,
});

/**
 * Checks that the gate granted exactly this call, then spends the grant. Throws `invalid_grant`,
 * naming the check that failed; the grant is spent only after every other check has passed.
 *
 * @example
 * const { action } = await verifyGrant(grant, { keys, tenant, tool: "issue_refund", args, used });
 * await payments.refund(args, { idempotencyKey: action });
 */
export async function verifyGrant(grant: string, expected: ExpectedGrant): Promise<VerifiedGrant> {
  const { keys, args, used, now, ...names } = readExpected(expected);
  const claims = await readClaims(grant, keys);
  requireSame("tenant", claims.tenant, names.tenant);
  requireSame("tool", claims.tool, names.tool);
  requireSame("issuer", claims.iss, names.issuer);
  requireSame("audience", claims.aud, names.audience);
  if (saltedDigest(claims.salt, canonical(args)) !== claims.digest) {
    throw refusal("arguments", "they are not the ones that were granted");
  }
  if (claims.observed && expected.acceptObserved !== true) {
    const problem = "its tool is only observed, so nothing allowed or approved this call";
    throw refusal("observed", `${problem}. To run such calls, pass \`acceptObserved: true\``);
  }
  const expiresAt = claims.exp * 1000;
  requireUnexpired(expiresAt, now());
  await spend(used, claims.jti, expiresAt);
  // The store may drop a record at its expiry, so a spend that ends after it proves nothing.
  requireUnexpired(expiresAt, now());
  const { sub: action, tenant, tool, rev: revision, jti, standing, observed } = claims;
  const marks = { ...(standing && { standing }), ...(observed && { observed }) };
  return { action, tenant, tool, revision, args, jti, expiresAt, ...marks };
}

/** Plain JavaScript can leave anything out, and an absent option must never skip its check. */
function readExpected(expected: Partial<ExpectedGrant> | undefined) {
  const { keys, tool, args, tenant, used, issuer, audience, now = Date.now } = expected ?? {};
  if (!keys) throw refusal("options", "`keys` must be a JWKS or its URL");
  if (typeof used?.spend !== "function") {
    throw refusal("options", "`used` must be a store of used grants, with a `spend` method");
  }
  if (typeof now !== "function") throw refusal("options", "`now` must be a function");
  return {
    keys,
    used,
    now,
    tool: requireText("tool", tool),
    tenant: requireText("tenant", tenant),
    issuer: requireText("issuer", issuer ?? DEFAULT_ISSUER),
    audience: requireText("audience", audience ?? tool),
    args: copyArgs(args),
  };
}

function requireText(option: string, value: unknown): string {
  if (typeof value === "string" && value !== "") return value;
  throw refusal("options", `\`${option}\` must be a string that is not empty`);
}

function copyArgs(args: unknown): Json {
  if (args === undefined) throw refusal("options", "`args` must be the arguments of the call");
  try {
    return snapshot(args);
  } catch (cause) {
    throw refusal("arguments", messageOf(cause).replace(/\.$/, ""), cause);
  }
}

async function readClaims(grant: string, keys: ExpectedGrant["keys"]) {
  const signed = await verifyToken("grant", grant, publicKeys(keys)).catch((error: unknown) => {
    throw error instanceof TokenRefused ? refusal(error.check, error.message, error.cause) : error;
  });
  const claims = claimsShape.safeParse(signed);
  if (claims.success) return claims.data;
  throw refusal("claims", `\`${claims.error.issues[0]?.path.join(".")}\` is missing or malformed`);
}

function requireSame(check: Check, granted: string, expected: string): void {
  if (granted !== expected) {
    throw refusal(check, `it names ${quote(granted)}, not ${quote(expected)}`);
  }
}

function requireUnexpired(expiresAt: number, now: number): void {
  if (!Number.isFinite(now)) throw refusal("options", "`now` must return epoch milliseconds");
  if (now >= expiresAt) throw refusal("expiry", `it expired at ${new Date(expiresAt).toJSON()}`);
}

async function spend(used: UsedGrants, jti: string, expiresAt: number): Promise<void> {
  let answer: unknown;
  try {
    answer = await used.spend(jti, expiresAt);
  } catch (cause) {
    throw refusal("single use", `the store of used grants failed (${messageOf(cause)})`, cause);
  }
  if (answer === false) throw refusal("single use", "it has been used already");
  if (answer !== true) throw refusal("single use", "`used.spend` must return true or false");
}

function refusal(check: Check, problem: string, cause?: unknown): AskfirstError {
  const message = `The grant failed the ${check} check: ${problem}.`;
  return new AskfirstError("invalid_grant", message, cause === undefined ? {} : { cause });
}
