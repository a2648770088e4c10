import { AskfirstError } from "../fault.ts";
import { randomToken } from "../grants/random.ts";
import type { Database, Queries } from "./database.ts";
import { readSetting, type Settings } from "./settings.ts";

export type Closure = Settings["closure"];

/** No tenant can have this name, since a name holds no control character. */
export const CLOSURE_LOCK = "\tclosure";

const explanations: Record<Closure["why"], string> = {
  backup: 'This store is a backup. Its approvals may have been spent, so use "askfirst restore".',
  incomplete: "A restore or move into this store has not finished. Run that command again.",
  restoring: 'A restore of this store has not finished. Run "askfirst restore --in-place" again.',
  moving: 'This store is being moved to PostgreSQL. If that broke off, run "askfirst move" again.',
  behind:
    'This store has lost commits, so its approvals may have been spent. Run "askfirst restore --in-place".',
  moved: "This store was moved to PostgreSQL. Name it with --database or ASKFIRST_DATABASE_URL.",
};

export function newClosure(why: Closure["why"], now: number): Closure {
  return { why, id: randomToken(), at: Math.floor(now) };
}

/** Only the backup, restore or move that closed a store, and so has the closure's id, may use it. */
export function refuseClosed(closure: Closure | undefined, heldId?: string): void {
  if (closure === undefined || closure.id === heldId) return;
  throw new AskfirstError("store_unavailable", explanations[closure.why]);
}

export function readClosure(queries: Queries): Promise<Closure | undefined> {
  return readSetting(queries, "closure");
}

/** Throws unless the closure is still `from`, so that of two commands at once only one goes on. */
export async function changeClosure(
  database: Database,
  from: Closure | undefined,
  to: Closure | undefined,
): Promise<void> {
  const [was, next] = [JSON.stringify(from), JSON.stringify(to)];
  const same = "WHERE name = 'closure' AND value = ?";
  const [sql, params] = !from
    ? ["INSERT INTO settings (name, value) VALUES ('closure', ?) ON CONFLICT DO NOTHING", [next]]
    : to
      ? [`UPDATE settings SET value = ? ${same}`, [next, was]]
      : [`DELETE FROM settings ${same}`, [was]];
  const changed = await database.transact(CLOSURE_LOCK, (tx) =>
    tx.all(`${sql} RETURNING name`, params),
  );
  if (changed.length === 1) return;
  throw new AskfirstError("wrong_state", "Another restore or move has taken this store over.");
}
