import { setTimeout as sleep } from "node:timers/promises";
import type { ActionRecord } from "../actions/record.ts";
import { AskfirstError } from "../fault.ts";
import type { Database, Queries, Statement } from "./database.ts";
import { walkActions } from "./page.ts";

const WIPE = "UPDATE audit SET payload = NULL, salt = NULL";

export function readEveryAction(
  queries: Queries,
  tenant: string,
  after = 0,
): AsyncGenerator<ActionRecord> {
  return walkActions(queries, (last) => ({
    columns: "seq",
    from: "FROM actions WHERE tenant = ? AND seq > ? ORDER BY seq",
    params: [tenant, last?.seq ?? after],
  }));
}

/** Ids of the actions that had this target or recipient in any revision. */
export async function readOnTarget(queries: Queries, mark: string): Promise<string[]> {
  const rows = await queries.all<{ action: string }>("SELECT action FROM marks WHERE mark = ?", [
    mark,
  ]);
  return rows.map(({ action }) => action);
}

/** Clears what an action's row keeps outside its body, and the payloads before entry `seq`. */
export function eraseTraces(action: string, seq: number): Statement[] {
  return [eraseRun(action), { sql: `${WIPE} WHERE action = ? AND seq < ?`, params: [action, seq] }];
}

export function eraseRun(action: string): Statement {
  return { sql: "UPDATE actions SET run = NULL WHERE id = ?", params: [action] };
}

export function eraseEntry(tenant: string, seq: number): Statement {
  return { sql: `${WIPE} WHERE tenant = ? AND seq = ?`, params: [tenant, seq] };
}

/**
 * Makes the database give up its old copies of erased rows. SQLite can leave one behind when it
 * moves a row between pages, even with `secure_delete`, so the whole file is rewritten.
 */
export async function reclaimSpace(database: Database): Promise<void> {
  if (database.dialect === "postgres") {
    await database.all("VACUUM actions, audit, people, freezes");
    return;
  }
  await database.all("VACUUM");
  for (let attempt = 0; attempt < 200; attempt++) {
    const [result] = await database.all<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)");
    if (result?.busy === 0) return;
    await sleep(50);
  }
  const message =
    "The rows are erased, but a long read keeps their old copies on disk. Run it again.";
  throw new AskfirstError("store_unavailable", message);
}

/** Goes further on PostgreSQL, whose plain vacuum leaves old rows' bytes in the free space. */
export async function rewriteActions(database: Database): Promise<void> {
  if (database.dialect === "sqlite") return reclaimSpace(database);
  // The planner's statistics hold samples of the rows.
  await database.all("VACUUM (FULL, ANALYZE) actions");
}

/** Retention has finished with every action up to this `seq`. */
export async function readWatermark(
  queries: Queries,
  tenant: string,
  kind: string,
): Promise<number> {
  const sql = "SELECT seq FROM retention WHERE tenant = ? AND kind = ?";
  return (await queries.all<{ seq: number }>(sql, [tenant, kind]))[0]?.seq ?? 0;
}

export async function raiseWatermark(
  queries: Queries,
  tenant: string,
  kind: string,
  seq: number,
): Promise<void> {
  await queries.all(
    `INSERT INTO retention (tenant, kind, seq) VALUES (?, ?, ?)
     ON CONFLICT (tenant, kind) DO UPDATE SET seq = excluded.seq WHERE retention.seq < excluded.seq`,
    [tenant, kind, seq],
  );
}
