import { AskfirstError } from "../fault.ts";
import { randomToken } from "../grants/random.ts";
import type { Database, Queries } from "./database.ts";
import { readSetting, type Settings } from "./settings.ts";

/** Keeps every process out of a store. It is stored under the name `closure`. */
export type Lockout = Settings["closure"];

/** No tenant can have this name, since a name holds no control character. */
export const LOCKOUT_LOCK = "\tclosure";

const explanations: Record<Lockout["why"], string> = {
  backup: 'This store is a backup. Its approvals may have been spent, so use "askfirst restore".',
  incomplete: "A restore or move into this store has not finished. Run that command again.",
  restoring: 'A restore of this store has not finished. Run "askfirst restore --in-place" again.',
  moving: 'This store is being moved to PostgreSQL. If that broke off, run "askfirst move" again.',
  behind:
    'This store has lost commits, so its approvals may have been spent. Run "askfirst restore --in-place".',
  moved: "This store was moved to PostgreSQL. Name it with --database or ASKFIRST_DATABASE_URL.",
};

export function newLockout(why: Lockout["why"], now: number): Lockout {
  return { why, id: randomToken(), at: Math.floor(now) };
}

/** Only the backup, restore or move that closed a store, and so has the lockout's id, may use it. */
export function refuseLockedOut(lockout: Lockout | undefined, heldId?: string): void {
  if (lockout === undefined || lockout.id === heldId) return;
  throw new AskfirstError("store_unavailable", explanations[lockout.why]);
}

export function readLockout(queries: Queries): Promise<Lockout | undefined> {
  return readSetting(queries, "closure");
}

/** Throws unless the lockout is still `from`, so that of two commands at once only one goes on. */
export async function changeLockout(
  database: Database,
  from: Lockout | undefined,
  to: Lockout | undefined,
): Promise<void> {
  const [was, next] = [JSON.stringify(from), JSON.stringify(to)];
  const same = "WHERE name = 'closure' AND value = ?";
  const [sql, params] = !from
    ? ["INSERT INTO settings (name, value) VALUES ('closure', ?) ON CONFLICT DO NOTHING", [next]]
    : to
      ? [`UPDATE settings SET value = ? ${same}`, [next, was]]
      : [`DELETE FROM settings ${same}`, [was]];
  const changed = await database.transact(LOCKOUT_LOCK, (tx) =>
    tx.all(`${sql} RETURNING name`, params),
  );
  if (changed.length === 1) return;
  throw new AskfirstError("wrong_state", "Another restore or move has taken this store over.");
}
