import { randomFillSync } from "node:crypto";

const TOKEN_BYTES = 16;

// One call into OpenSSL serves 256 tokens; no byte is handed out twice.
const pool = Buffer.alloc(TOKEN_BYTES * 256);
let used = pool.length;

/** 128 random bits as 22 base64url characters, for a salt or an id. */
export function randomToken(): string {
  if (used === pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  used += TOKEN_BYTES;
  return pool.toString("base64url", used - TOKEN_BYTES, used);
}
