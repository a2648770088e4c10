import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { canonical } from "../../json/canonical.ts";
import type { Json } from "../../json/value.ts";

const LONGEST_KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const OWN_FILE = /^([\da-f]{64}|[\da-f]{16}\.sock)$/;

/** What the hook after a call needs in order to report on it. */
export interface Claim {
  action: string;
  attempt: string;
  /** It scores 0, so a failure certainly had no effect. */
  harmless: boolean;
}

/** What one hook leaves for a later one. */
export interface Memory<Entry> {
  set(name: string, entry: Entry): void;
  get(name: string): Entry | undefined;
  delete(name: string): void;
}

export function nameOf(...parts: Json[]): string {
  return createHash("sha256").update(canonical(parts)).digest("hex");
}

/** For hooks that are processes of their own. The folder must be one that the gate protects. */
export function memoryIn<Entry>(folder: string): Memory<Entry> {
  return {
    set(name, entry) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, name), JSON.stringify(entry), { mode: 0o600 });
    },
    get(name) {
      try {
        return JSON.parse(readFileSync(join(folder, name), "utf8"));
      } catch (error) {
        // A power cut can leave a file empty.
        const gone = (error as NodeJS.ErrnoException).code === "ENOENT";
        if (gone || error instanceof SyntaxError) return undefined;
        throw error;
      }
    },
    delete: (name) => rmSync(join(folder, name), { force: true }),
  };
}

/** Nothing comes back for a call that ended with its turn, or for a killed resident's socket. */
export function dropOldFiles(folder: string): void {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  for (const name of names.filter((each) => OWN_FILE.test(each))) {
    const file = join(folder, name);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > LONGEST_KEPT_MS) rmSync(file, { force: true });
  }
}
