import { sha256 } from "../grants/digest.ts";
import { MASK } from "../policy/masking.ts";
import type { SecretPrints } from "./record.ts";

/** Past this many characters hashed for one action's text, all the rest of it is hidden. */
const LONGEST_SEARCH = 4_000_000;
/** What one hash costs besides its characters. */
const OVERHEAD = 64;

export function printsOf(secrets: readonly string[], salt: string): SecretPrints | undefined {
  if (secrets.length === 0) return undefined;
  return { salt, prints: secrets.map((secret) => [secret.length, sha256(salt + secret)]) };
}

/** Returns a function that hides, in one text after another, the secrets that left these prints. */
export function printScrubber({ salt, prints }: SecretPrints): (text: string) => string {
  const hashes = new Set(prints.map(([, hash]) => hash));
  const lengths = [...new Set(prints.map(([length]) => length))].sort((a, b) => b - a);
  let room = LONGEST_SEARCH;
  return (text) => {
    let rest = text;
    for (const length of lengths) {
      room -= Math.max(0, rest.length - length + 1) * (length + OVERHEAD);
      if (room < 0) return MASK;
      const found = new Set<string>();
      for (let at = 0; at + length <= rest.length; at++) {
        const part = rest.slice(at, at + length);
        if (hashes.has(sha256(salt + part))) found.add(part);
      }
      for (const secret of found) rest = rest.replaceAll(secret, MASK);
    }
    return rest;
  };
}
