import { type CompactVerifyGetKey, createLocalJWKSet, createRemoteJWKSet } from "jose";
import type { Jwks } from "./signing-key.ts";

/** How long a revoked key can go on being accepted by a verifier that fetched it. */
const REMOTE_CACHE_MS = 60_000;

const remoteSets = new Map<string, CompactVerifyGetKey>();
let lastLocalSet: { text: string; lookUp: CompactVerifyGetKey } | undefined;

/** Finds a token's key in a JWKS, or at the URL of one. A bad source throws on look-up. */
export function publicKeys(source: Jwks | URL | string): CompactVerifyGetKey {
  const isUrl = typeof source === "string" || source instanceof URL;
  return (header, token) => (isUrl ? remoteSet(new URL(source)) : localSet(source))(header, token);
}

function remoteSet(url: URL): CompactVerifyGetKey {
  if (url.protocol !== "https:" && url.protocol !== "http:") {
    throw new TypeError("its URL must start with https: or http:");
  }
  // No cool-down, or good grants would fail just after a rotation. One fetch runs at a time.
  const lookUp =
    remoteSets.get(url.href) ??
    createRemoteJWKSet(url, { cacheMaxAge: REMOTE_CACHE_MS, cooldownDuration: 0 });
  remoteSets.set(url.href, lookUp);
  return lookUp;
}

/** Kept by content and not by identity, so a key taken out of the object stops working at once. */
function localSet(jwks: Jwks): CompactVerifyGetKey {
  const text = JSON.stringify(jwks);
  if (lastLocalSet === undefined || lastLocalSet.text !== text) {
    lastLocalSet = { text, lookUp: createLocalJWKSet(jwks) };
  }
  return lastLocalSet.lookUp;
}
