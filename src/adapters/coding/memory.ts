import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { canonical } from "../../json/canonical.ts";
import type { Json } from "../../json/value.ts";
import type { FileMap } from "../file-map.ts";

const LONGEST_KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const OWN_FILE = /^([\da-f]{64}\.json|[\da-f]{16}\.sock)$/;

/** What the hook after a call needs in order to report on it. */
export interface Claim {
  action: string;
  attempt: string;
  /** It scores 0, so a failure certainly had no effect. */
  harmless: boolean;
  /** The policy vouches for values in its result. */
  vouches?: true | undefined;
  /** Unset once its turn has been interrupted. */
  session?: string | undefined;
}

export function nameOf(...parts: Json[]): string {
  return createHash("sha256").update(canonical(parts)).digest("hex");
}

/** The names of the open claims of calls with this id, oldest first, and the name for another. */
export function claimNames(claims: FileMap<Claim>, session: string, id: string) {
  const open: string[] = [];
  let next = nameOf(session, id);
  while (claims.get(next)) next = nameOf(session, id, open.push(next));
  return { open, next };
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
