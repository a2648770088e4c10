import { createHmac, createSecretKey, randomBytes } from "node:crypto";
import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { memoized } from "../memo.ts";
import { sha256 } from "./digest.ts";
import { type Sealer, sealerFrom } from "./sealer.ts";
import {
  generatePrivatePem,
  type Jwks,
  type KeyPair,
  type KeyUse,
  keyPairFromPem,
  keyUses,
  type SigningKey,
} from "./signing-key.ts";

export const HASH_KEY_BYTES = 32;

/** 22 base64url characters hold 132 bits. */
const KEYED_HASH_LENGTH = 22;

/** Enough for a target or a counter's name, which each step of an action hashes again. */
const LONGEST_REMEMBERED = 256;

export interface ListedKey {
  kid: string;
  use: KeyUse;
  /** An active key signs, a retired one only verifies, and a revoked one does neither. */
  state: "active" | "retired" | "revoked";
}

/** The gate's secrets. They are kept outside the database, so that a copy of it forges nothing. */
export interface Keyring extends Sealer {
  signingKey(use: KeyUse): SigningKey;
  /** The public half of every active and retired key. */
  jwks(): Jwks;
  /** Oldest first within each use. */
  list(): ListedKey[];
  /** Retires the active key of this use, and returns the `kid` of the new one. */
  rotate(use: KeyUse): string;
  /** Takes a retired key out of the JWKS, so that nothing it signed verifies. */
  revoke(kid: string): void;
  /** An HMAC in base64url, under a key that never rotates. */
  keyedHash(text: string): string;
  /** Identifies the hash key without revealing it. */
  fingerprint: string;
}

export interface StoredKey extends KeyPair {
  use: KeyUse;
  revoked: boolean;
}

/** Where a keyring keeps its signing keys. The newest key of a use is its active one. */
export interface KeyStorage {
  /** Every key as of now, oldest first within each use. */
  current(): readonly StoredKey[];
  /** The same, but cheap enough for every write and up to a second old. */
  recent(): readonly StoredKey[];
  add(use: KeyUse, pem: string): void;
  revoke(kid: string): void;
}

export function keyringOver(storage: KeyStorage, hashKey: Buffer): Keyring {
  const secret = createSecretKey(hashKey);
  const hmac = (text: string) =>
    createHmac("sha256", secret).update(text).digest("base64url").slice(0, KEYED_HASH_LENGTH);
  const rememberedHmac = memoized(hmac);

  function list(): ListedKey[] {
    const keys = storage.current();
    return keys.map(({ kid, use, revoked }) => {
      if (revoked) return { kid, use, state: "revoked" };
      return { kid, use, state: newest(keys, use)?.kid === kid ? "active" : "retired" };
    });
  }

  return {
    ...sealerFrom(hashKey),
    list,
    fingerprint: sha256(`askfirst hash key ${hashKey.toString("base64url")}`),
    keyedHash: (text) => (text.length > LONGEST_REMEMBERED ? hmac(text) : rememberedHmac(text)),
    jwks: () => ({
      keys: storage.current().flatMap((key) => (key.revoked ? [] : [{ ...key.publicJwk }])),
    }),
    signingKey(use) {
      const key = newest(storage.recent(), use);
      if (key !== undefined && !key.revoked) return key;
      throw new AskfirstError("wrong_keys", `There is no active ${use} key; rotate to make one.`);
    },
    rotate(use) {
      if (!keyUses.includes(use)) {
        throw new AskfirstError("invalid_request", `A key's use is ${keyUses.join(" or ")}.`);
      }
      const pem = generatePrivatePem();
      storage.add(use, pem);
      return keyPairFromPem(use, pem).kid;
    },
    revoke(kid) {
      const key = list().find((listed) => listed.kid === kid);
      if (key === undefined) {
        throw new AskfirstError("not_found", `There is no signing key ${quote(kid)}.`);
      }
      if (key.state === "active") {
        throw new AskfirstError(
          "wrong_state",
          `${kid} is active; rotate the ${key.use} key first.`,
        );
      }
      storage.revoke(kid);
    },
  };
}

function newest(keys: readonly StoredKey[], use: KeyUse): StoredKey | undefined {
  return keys.findLast((key) => key.use === use);
}

/** Fresh keys that last as long as the process. */
export function keyringInMemory(): Keyring {
  let keys: StoredKey[] = [];
  const storage: KeyStorage = {
    current: () => keys,
    recent: () => keys,
    add(use, pem) {
      keys.push({ ...keyPairFromPem(use, pem), use, revoked: false });
    },
    revoke(kid) {
      keys = keys.map((key) => (key.kid === kid ? { ...key, revoked: true } : key));
    },
  };
  for (const use of keyUses) storage.add(use, generatePrivatePem());
  return keyringOver(storage, randomBytes(HASH_KEY_BYTES));
}
