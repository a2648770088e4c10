import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
} from "node:crypto";
import { canonical } from "../json/canonical.ts";
import { sha256 } from "./digest.ts";

export const keyUses = ["grant", "checkpoint"] as const;
export type KeyUse = (typeof keyUses)[number];

export interface SigningKey {
  /** The key's use, a hyphen, and its RFC 7638 thumbprint. */
  kid: string;
  privateKey: KeyObject;
}

/** An ES256 public key. The members are optional so that any parsed JWKS has this type. */
export interface PublicJwk {
  kty?: string;
  crv?: string;
  x?: string;
  y?: string;
  kid?: string;
  alg?: string;
  use?: string;
}

export interface Jwks {
  keys: PublicJwk[];
}

export interface KeyPair extends SigningKey {
  publicJwk: PublicJwk;
}

/** Both kinds of key share one JWKS, where the `kid` is all that tells them apart. */
export function isKeyFor(use: KeyUse, kid: unknown): boolean {
  return typeof kid === "string" && kid.startsWith(`${use}-`);
}

/** PEM and not a KeyObject: Node 20 can deadlock when it exports a freshly generated one as a JWK. */
export function generatePrivatePem(): string {
  return generateKeyPairSync("ec", {
    namedCurve: "P-256",
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  }).privateKey;
}

export function keyPairFromPem(use: KeyUse, pem: string): KeyPair {
  const privateKey = createPrivateKey(pem);
  const { crv, x, y } = createPublicKey(privateKey).export({ format: "jwk" });
  if (crv !== "P-256" || x === undefined || y === undefined) {
    throw new TypeError("it is not a P-256 key");
  }
  const point = { kty: "EC", crv, x, y };
  const kid = `${use}-${sha256(canonical(point))}`;
  return { kid, privateKey, publicJwk: { ...point, kid, alg: "ES256", use: "sig" } };
}
