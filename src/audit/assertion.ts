import { sha256 } from "../grants/digest.ts";
import { canonical } from "../json/canonical.ts";
import type { Json } from "../json/value.ts";
import type { Assertion, PublicPasskey } from "../people/passkey.ts";

/** What a person signs with a passkey. */
export interface Statement {
  tenant: string;
  action: string;
  revision: number;
  digest: string;
  /** When the gate issued the challenge. */
  at: number;
}

export function callHash(tool: string, args: Json): string {
  return sha256(canonical([tool, args]));
}

/** Without the salt, which is withheld along with the arguments, it cannot confirm a guess. */
export function callDigest(salt: string, hash: string): string {
  return sha256(salt + hash);
}

export function challengeOf({ tenant, action, revision, digest, at }: Statement): string {
  return sha256(canonical(["askfirst-approval-1", tenant, action, revision, digest, at]));
}

/** The authenticator's count of uses, or undefined if this passkey did not sign this challenge. */
export async function checkAssertion(
  { passkey: id, publicKey, site }: PublicPasskey,
  { response }: Assertion,
  challenge: string,
): Promise<number | undefined> {
  const { verifyAuthenticationResponse } = await import("@simplewebauthn/server");
  const checked = await verifyAuthenticationResponse({
    response: { id, rawId: id, type: "public-key", response, clientExtensionResults: {} },
    credential: { id, publicKey: new Uint8Array(Buffer.from(publicKey, "base64url")), counter: 0 },
    expectedChallenge: challenge,
    expectedOrigin: site,
    expectedRPID: new URL(site).hostname,
    requireUserVerification: true,
  }).catch(() => undefined);
  return checked?.verified ? checked.authenticationInfo.newCounter : undefined;
}
