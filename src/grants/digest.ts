import { hash } from "node:crypto";

/** SHA-256 of the text's UTF-8 bytes, in base64url. */
export function sha256(text: string): string {
  return hash("sha256", text, "base64url");
}

/** Commits to canonical JSON. Without the salt, the digest cannot be used to test a guess. */
export function saltedDigest(salt: string, canonicalJson: string): string {
  return sha256(salt + canonicalJson);
}
