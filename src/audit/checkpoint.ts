import { z } from "zod";
import { AskfirstError, messageOf } from "../fault.ts";
import { publicKeys } from "../grants/public-keys.ts";
import type { Jwks, SigningKey } from "../grants/signing-key.ts";
import { signToken, verifyToken } from "../grants/token.ts";
import type { ChainHead } from "./entry.ts";

/** The gate's signed word that a tenant's chain had this head. */
export interface Checkpoint extends ChainHead {
  tenant: string;
  /** When it was signed, in epoch milliseconds. */
  at: number;
}

const claimsShape = z.object({
  tenant: z.string(),
  seq: z.int().min(0),
  hash: z.string(),
  at: z.iso.datetime().transform((at) => Date.parse(at)),
});

export function signCheckpoint(
  tenant: string,
  head: ChainHead,
  at: number,
  key: SigningKey,
): string {
  const claims = { tenant, seq: head.seq, hash: head.hash, at: new Date(at).toISOString() };
  return signToken("checkpoint", claims, key);
}

/** Throws `invalid_request` unless a checkpoint key in `jwks` signed the token as a checkpoint. */
export async function verifyCheckpoint(token: string, jwks: Jwks): Promise<Checkpoint> {
  const signed = await verifyToken("checkpoint", token, publicKeys(jwks)).catch((cause) => {
    throw refusal(messageOf(cause));
  });
  const claims = claimsShape.safeParse(signed);
  if (!claims.success) throw refusal("it does not state a tenant, seq, hash and time");
  return claims.data;
}

function refusal(problem: string): AskfirstError {
  return new AskfirstError("invalid_request", `The checkpoint is not valid: ${problem}.`);
}
