import type { Queries } from "./database.ts";

// Short-lived numbers that all nodes share: a pause, a flood's count, a request already seen.

export async function readMemo(queries: Queries, name: string): Promise<number | undefined> {
  const sql = "SELECT value FROM outbox_memos WHERE name = ?";
  return (await queries.all<{ value: number }>(sql, [name]))[0]?.value;
}

/** Never lowers the value, so that the order of two nodes' writes does not matter. */
export async function raiseMemo(
  queries: Queries,
  name: string,
  value: number,
  expiresAt: number,
): Promise<void> {
  await queries.all(
    `INSERT INTO outbox_memos (name, value, expires_at) VALUES (?, ?, ?)
     ON CONFLICT (name) DO UPDATE SET value = excluded.value, expires_at = excluded.expires_at
     WHERE outbox_memos.value < excluded.value`,
    [name, value, expiresAt],
  );
}

/** Returns how often it has been counted, this time included. */
export async function countMemo(
  queries: Queries,
  name: string,
  expiresAt: number,
): Promise<number> {
  const [row] = await queries.all<{ value: number }>(
    `INSERT INTO outbox_memos (name, value, expires_at) VALUES (?, 1, ?)
     ON CONFLICT (name) DO UPDATE SET value = outbox_memos.value + 1 RETURNING value`,
    [name, expiresAt],
  );
  return row?.value ?? Infinity;
}

export async function dropMemo(queries: Queries, name: string): Promise<void> {
  await queries.all("DELETE FROM outbox_memos WHERE name = ?", [name]);
}
