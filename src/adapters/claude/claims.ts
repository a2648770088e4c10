import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What the hook after a call needs in order to report on it. */
export interface Claim {
  action: string;
  attempt: string;
  /** It scores 0, so a failure certainly had no effect. */
  harmless: boolean;
}

export interface Claims {
  set(name: string, claim: Claim): void;
  get(name: string): Claim | undefined;
  delete(name: string): void;
}

/** For hooks that are processes of their own. The folder must be one that the gate protects. */
export function claimsIn(folder: string): Claims {
  return {
    set(name, claim) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, name), JSON.stringify(claim), { mode: 0o600 });
    },
    get(name) {
      try {
        return JSON.parse(readFileSync(join(folder, name), "utf8"));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
        throw error;
      }
    },
    delete: (name) => rmSync(join(folder, name), { force: true }),
  };
}
