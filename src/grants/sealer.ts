import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { AskfirstError } from "../fault.ts";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts text for the store. `owner` is the id of its row, so it opens in no other. */
export interface Sealer {
  seal(text: string, owner: string): string;
  unseal(sealed: string, owner: string): string;
}

/** Each owner has a key of its own, so random nonces are safe however many rows there are. */
export function sealerFrom(secret: Buffer): Sealer {
  const root = Buffer.from(hkdfSync("sha256", secret, "", "askfirst sealed values", 32));
  const keyOf = (owner: string) => createHmac("sha256", root).update(owner).digest();
  return {
    seal(text, owner) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, keyOf(owner), nonce);
      const parts = [nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()];
      return Buffer.concat(parts).toString("base64url");
    },
    unseal(sealed, owner) {
      try {
        const bytes = Buffer.from(sealed, "base64url");
        const decipher = createDecipheriv(CIPHER, keyOf(owner), bytes.subarray(0, NONCE_BYTES), {
          authTagLength: TAG_BYTES,
        });
        decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        const text = decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES));
        return Buffer.concat([text, decipher.final()]).toString();
      } catch (cause) {
        const message = `The sealed values of ${owner} were altered. Run "askfirst audit verify".`;
        throw new AskfirstError("store_unavailable", message, { cause });
      }
    },
  };
}
