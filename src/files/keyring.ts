import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { AskfirstError, messageOf } from "../fault.ts";
import {
  HASH_KEY_BYTES,
  type Keyring,
  type KeyStorage,
  keyringOver,
  type StoredKey,
} from "../grants/keyring.ts";
import {
  generatePrivatePem,
  type KeyPair,
  type KeyUse,
  keyPairFromPem,
  keyUses,
} from "../grants/signing-key.ts";

import { makeFolder, publish, syncFolder } from "./durable.ts";

const HASH_KEY_FILE = "hash.key";
/** There while the first keys are being made, so that a start that was cut off is not a loss. */
const UNFINISHED = ".unfinished";
const REREAD_AFTER_MS = 1000;
const LONGEST_GAP = 1000;

export const HOW_TO_REPLACE =
  'Copy it back from a backup or another node. If it is lost for good, run "askfirst signing-keys replace-lost"';

/**
 * Opens a folder of keys, creating it on first use. A file there appears whole and never changes,
 * so processes need no lock, and copying the folder over an older copy brings that up to date.
 */
export function openKeyring(directory: string): Keyring {
  const folder = new KeyFolder(resolve(directory));
  return keyringOver(folder, folder.open());
}

/** Whether making keys in this folder has at least begun. */
export function hasKeys(directory: string): boolean {
  return existsSync(directory) && holdsKeys(readdirSync(directory));
}

/** The ids of the signing keys that are there, whether or not others are missing. */
export function kidsIn(directory: string): string[] {
  return new KeyFolder(resolve(directory)).current().map(({ kid }) => kid);
}

/** Puts a new signing key where a file is missing, and marks those keys as revoked. */
export function replaceLostKeys(directory: string, revoked: readonly string[]): Keyring {
  const folder = new KeyFolder(resolve(directory));
  folder.replaceLost(revoked);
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

  /** Returns the hash key. It makes keys only in a folder that has none, and replaces none. */
  open(): Buffer {
    return this.#attempt("open", () => {
      makeFolder(this.#directory);
      const isNew = !hasKeys(this.#directory);
      if (isNew) this.#publish(UNFINISHED, "");
      if (existsSync(join(this.#directory, UNFINISHED))) this.#makeFirstKeys();
      const hashKey = this.#readHashKey();
      this.#requireEveryFile();
      this.current();
      return hashKey;
    });
  }

  replaceLost(revoked: readonly string[]): void {
    this.#attempt("repair", () => {
      this.#readHashKey();
      for (const name of this.#missingFiles()) this.#publish(name, generatePrivatePem());
      for (const kid of revoked) this.#publish(revocationFile(kid), "");
    });
  }

  current(): readonly StoredKey[] {
    return this.#attempt("read", () => {
      const names = readdirSync(this.#directory);
      const keys = keyUses.flatMap((use) =>
        generations(names, use).map((generation) => {
          const pair = this.#readKey(use, keyFile(use, generation));
          return { ...pair, use, revoked: names.includes(revocationFile(pair.kid)) };
        }),
      );
      for (const { kid, use, revoked } of this.#keys) {
        if (names.includes(revocationFile(kid))) continue;
        if (!revoked && keys.some((key) => key.kid === kid)) continue;
        const lost = revoked ? revocationFile(kid) : `the ${use} key ${kid}`;
        throw new Error(`${lost} is missing. ${HOW_TO_REPLACE}`);
      }
      this.#keys = keys;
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

  #makeFirstKeys(): void {
    this.#publish(HASH_KEY_FILE, `${randomBytes(HASH_KEY_BYTES).toString("hex")}\n`);
    for (const use of keyUses) this.#publish(keyFile(use, 1), generatePrivatePem());
    rmSync(join(this.#directory, UNFINISHED), { force: true });
    syncFolder(this.#directory);
  }

  #requireEveryFile(): void {
    // A listing made while another process rotates may skip a file, which the next one has.
    const [lost] = this.#missingFiles().filter((name) => !existsSync(join(this.#directory, name)));
    if (lost) throw new Error(`${lost} is missing. ${HOW_TO_REPLACE}`);
  }

  /** Generations are numbered from 1 without gaps. A key that was revoked may have been deleted. */
  #missingFiles(): string[] {
    const names = readdirSync(this.#directory);
    const unmatched = new Set(names.filter((name) => name.endsWith(revocationFile(""))));
    const [firsts, gaps]: [string[], string[]] = [[], []];
    for (const use of keyUses) {
      const present = generations(names, use);
      if (present.length === 0) firsts.push(keyFile(use, 1));
      for (const [index, generation] of present.entries()) {
        unmatched.delete(revocationFile(this.#readKey(use, keyFile(use, generation)).kid));
        const from = Math.max((present[index - 1] ?? 0) + 1, generation - LONGEST_GAP);
        for (let gap = from; gap < generation; gap++) gaps.push(keyFile(use, gap));
      }
    }
    return gaps.length > unmatched.size ? [...firsts, ...gaps] : firsts;
  }

  #publish(name: string, content: string): boolean {
    return publish(this.#directory, name, content);
  }

  #readText(name: string): string {
    return readFileSync(join(this.#directory, name), "utf8").trim();
  }

  #readHashKey(): Buffer {
    if (!existsSync(join(this.#directory, HASH_KEY_FILE))) {
      throw new Error(`${HASH_KEY_FILE} is missing; restore it from a backup`);
    }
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

function holdsKeys(names: readonly string[]): boolean {
  return names.includes(HASH_KEY_FILE) || keyUses.some((use) => generations(names, use).length > 0);
}
