import { sign } from "node:crypto";
import { type CompactVerifyGetKey, compactVerify, errors } from "jose";
import { AskfirstError, messageOf } from "../fault.ts";
import { parseJson } from "../json/parse.ts";
import { escapeHidden, quote } from "../json/quote.ts";
import type { Json, JsonObject } from "../json/value.ts";
import { isKeyFor, type KeyUse, type SigningKey } from "./signing-key.ts";

/** A real token has well under 1,000 characters. */
const MAX_TOKEN_LENGTH = 16_384;

const tokenType: Record<KeyUse, string> = {
  grant: "askfirst-grant+jwt",
  checkpoint: "askfirst-checkpoint+jwt",
};

/** A verifier that knows nothing of observed calls refuses this type, where it would skip a claim. */
const OBSERVED_TYPE = "askfirst-observed+jwt";

export type TokenCheck = "format" | "type" | "key" | "signature";

export class TokenRefused extends Error {
  readonly check: TokenCheck;

  constructor(check: TokenCheck, problem: string, options?: ErrorOptions) {
    super(problem, options);
    this.check = check;
  }
}

/** A compact ES256 JWS. It is made with node:crypto because it is signed inside a transaction. */
export function signToken(use: KeyUse, claims: JsonObject, key: SigningKey): string {
  if (!isKeyFor(use, key.kid)) {
    throw new AskfirstError("wrong_keys", `The key ${key.kid} is not a ${use} key.`);
  }
  const typ = claims.observed ? OBSERVED_TYPE : tokenType[use];
  const signed = `${encode({ alg: "ES256", typ, kid: key.kid })}.${encode(claims)}`;
  const options = { key: key.privateKey, dsaEncoding: "ieee-p1363" } as const;
  return `${signed}.${sign("sha256", Buffer.from(signed), options).toString("base64url")}`;
}

/** The claims of a token of this use, signed by a key of this use. Throws only TokenRefused. */
export async function verifyToken(
  use: KeyUse,
  token: unknown,
  keys: CompactVerifyGetKey,
): Promise<Json> {
  if (typeof token !== "string" || token.length > MAX_TOKEN_LENGTH) {
    throw new TokenRefused("format", `it is not text of at most ${MAX_TOKEN_LENGTH} characters`);
  }
  try {
    const { payload } = await compactVerify(token, keyFor(use, keys), { algorithms: ["ES256"] });
    return parseJson(Buffer.from(payload).toString());
  } catch (cause) {
    if (cause instanceof TokenRefused) throw cause;
    if (cause instanceof errors.JWSSignatureVerificationFailed) {
      throw new TokenRefused("signature", "its signature does not match its content", { cause });
    }
    throw new TokenRefused("format", "it is not a compact JWS signed with ES256", { cause });
  }
}

function keyFor(use: KeyUse, keys: CompactVerifyGetKey): CompactVerifyGetKey {
  return async (header, token) => {
    if (header.typ !== tokenType[use] && !(use === "grant" && header.typ === OBSERVED_TYPE)) {
      throw new TokenRefused("type", `its typ is not ${tokenType[use]}`);
    }
    if (!isKeyFor(use, header.kid)) throw new TokenRefused("key", `it names no ${use} key`);
    try {
      return await keys(header, token);
    } catch (cause) {
      const problem =
        cause instanceof errors.JWKSNoMatchingKey
          ? `its key ${quote(String(header.kid))} is not in the JWKS (revoked, or another gate's)`
          : `the JWKS could not be read (${escapeHidden(messageOf(cause))})`;
      throw new TokenRefused("key", problem, { cause });
    }
  };
}

function encode(part: JsonObject): string {
  return Buffer.from(JSON.stringify(part)).toString("base64url");
}
