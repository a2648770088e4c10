import { randomBytes } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { AskfirstError, messageOf } from "../fault.ts";
import {
  HASH_KEY_BYTES,
  type Keyring,
  type KeyStorage,
  keyringOver,
  type StoredKey,
} from "../grants/keyring.ts";
import { randomToken } from "../grants/random.ts";
import {
  generatePrivatePem,
  type KeyPair,
  type KeyUse,
  keyPairFromPem,
  keyUses,
} from "../grants/signing-key.ts";

const HASH_KEY_FILE = "hash.key";
const REREAD_AFTER_MS = 1000;

/**
 * Opens a folder of keys, creating it on first use. A file there appears whole and never changes,
 * so processes need no lock, and copying the folder over an older copy brings that up to date.
 */
export function openKeyring(directory: string): Keyring {
  const folder = new KeyFolder(resolve(directory));
  return keyringOver(folder, folder.open());
}

class KeyFolder implements KeyStorage {
  readonly #directory: string;
  /** By use and PEM text, because parsing a key costs far more than reading its file. */
  readonly #parsed = new Map<string, KeyPair>();
  #keys: readonly StoredKey[] = [];
  #readAt = -Infinity;

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Creates what is missing, and returns the hash key. It writes nothing to a complete folder. */
  open(): Buffer {
    return this.#attempt("open", () => {
      this.#createFolder();
      const names = readdirSync(this.#directory);
      const missing = keyUses.filter((use) => generations(names, use).length === 0);
      if (!existsSync(join(this.#directory, HASH_KEY_FILE))) {
        // The hash key is always written first, so signing keys without it mean that it was lost.
        if (missing.length < keyUses.length) {
          throw new Error(`${HASH_KEY_FILE} is missing; restore it from a backup`);
        }
        this.#publish(HASH_KEY_FILE, `${randomBytes(HASH_KEY_BYTES).toString("hex")}\n`);
      }
      for (const use of missing) this.#publish(keyFile(use, 1), generatePrivatePem());
      this.current();
      return this.#readHashKey();
    });
  }

  current(): readonly StoredKey[] {
    return this.#attempt("read", () => {
      const names = readdirSync(this.#directory);
      this.#keys = keyUses.flatMap((use) =>
        generations(names, use).map((generation) => {
          const pair = this.#readKey(use, keyFile(use, generation));
          return { ...pair, use, revoked: names.includes(revocationFile(pair.kid)) };
        }),
      );
      this.#readAt = performance.now();
      return this.#keys;
    });
  }

  recent(): readonly StoredKey[] {
    return performance.now() - this.#readAt < REREAD_AFTER_MS ? this.#keys : this.current();
  }

  add(use: KeyUse, pem: string): void {
    this.#attempt("add to", () => {
      let generation = (generations(readdirSync(this.#directory), use).at(-1) ?? 0) + 1;
      while (!this.#publish(keyFile(use, generation), pem)) generation++;
    });
    this.current();
  }

  revoke(kid: string): void {
    this.#attempt("revoke one of", () => this.#publish(revocationFile(kid), ""));
  }

  #createFolder(): void {
    const first = mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    if (first === undefined) return;
    for (let made = this.#directory; made.startsWith(first); made = dirname(made)) {
      syncFolder(dirname(made));
    }
  }

  /** Returns false if the name is taken: unlike a rename, a link never replaces another's file. */
  #publish(name: string, content: string): boolean {
    const draft = join(this.#directory, `.draft-${randomToken()}`);
    try {
      writeFileSync(draft, content, { flag: "wx", mode: 0o600, flush: true });
      linkSync(draft, join(this.#directory, name));
      return true;
    } catch (error) {
      if (error instanceof Error && "code" in error && error.code === "EEXIST") return false;
      throw error;
    } finally {
      rmSync(draft, { force: true });
      syncFolder(this.#directory);
    }
  }

  #readText(name: string): string {
    return readFileSync(join(this.#directory, name), "utf8").trim();
  }

  #readHashKey(): Buffer {
    const hex = this.#readText(HASH_KEY_FILE);
    const key = Buffer.from(hex, "hex");
    if (key.length === HASH_KEY_BYTES && hex.length === HASH_KEY_BYTES * 2) return key;
    throw new Error(`${HASH_KEY_FILE} is damaged; restore it from a backup`);
  }

  #readKey(use: KeyUse, name: string): KeyPair {
    const pem = this.#readText(name);
    try {
      const pair = this.#parsed.get(use + pem) ?? keyPairFromPem(use, pem);
      this.#parsed.set(use + pem, pair);
      return pair;
    } catch (cause) {
      throw new Error(`${name} is not a P-256 private key in PEM form`, { cause });
    }
  }

  #attempt<T>(verb: string, work: () => T): T {
    try {
      return work();
    } catch (cause) {
      if (cause instanceof AskfirstError) throw cause;
      const message = `Cannot ${verb} the keys in ${this.#directory}: ${messageOf(cause)}.`;
      throw new AskfirstError("wrong_keys", message, { cause });
    }
  }
}

function keyFile(use: KeyUse, generation: number): string {
  return `${use}-${generation}.pem`;
}

function revocationFile(kid: string): string {
  return `${kid}.revoked`;
}

function generations(names: readonly string[], use: KeyUse): number[] {
  const pattern = new RegExp(`^${use}-([1-9]\\d{0,8})\\.pem$`);
  return names
    .flatMap((name) => pattern.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

function syncFolder(directory: string): void {
  // Windows cannot open a folder to sync it.
  if (process.platform === "win32") return;
  const descriptor = openSync(directory, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
