import { z } from "zod";

/** A challenge is good for this long, and a spent one is remembered for as long. */
export const CHALLENGE_MS = 5 * 60_000;
export const MOST_PASSKEYS = 10;

/** What anyone needs in order to check an assertion. */
export const publicPasskey = z.object({
  passkey: z.string(),
  /** COSE, in base64url. */
  publicKey: z.string(),
  /** The console's origin at the enrolment. Its host is the relying party. */
  site: z.url(),
});

export type PublicPasskey = z.infer<typeof publicPasskey>;

export interface Passkey extends PublicPasskey {
  createdAt: number;
  /** The authenticator's own count of uses, which a copied one would repeat. */
  counter: number;
  /** When each challenge that it has lately answered was issued. */
  spent: number[];
}

const base64url = z.base64url().max(16_384);

/** What the browser's `navigator.credentials.get` gave. */
export const assertion = z.object({
  id: base64url,
  response: z.object({
    clientDataJSON: base64url,
    authenticatorData: base64url,
    signature: base64url,
    userHandle: base64url.optional(),
  }),
});

export type Assertion = z.infer<typeof assertion>;

/** An assertion, with the time at which the gate issued its challenge. */
export const answerInput = z.strictObject({ at: z.int(), assertion });

export type Answer = z.infer<typeof answerInput>;

export const enrolInput = z.strictObject({
  at: z.int(),
  created: z.object({
    id: base64url,
    response: z.object({ clientDataJSON: base64url, attestationObject: base64url }),
  }),
  /** By a passkey that the person has already. */
  proof: answerInput.optional(),
});
