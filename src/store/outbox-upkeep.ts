import type { Queries, Transaction } from "./database.ts";
import { channelNames, type Notice } from "./outbox.ts";

const DROPPED_AT_ONCE = 5000;

const DEAD = "SELECT * FROM outbox WHERE tenant = ? AND due_at IS NULL";

/** Newest first. */
export function readDeadLetters(
  queries: Queries,
  tenant: string,
  page: { cursor?: string | undefined; limit: number },
): Promise<Notice[]> {
  const before = page.cursor === undefined ? [] : [page.cursor];
  const sql = `${DEAD} ${before.length > 0 ? "AND id < ?" : ""} ORDER BY id DESC LIMIT ?`;
  return queries.all(sql, [tenant, ...before, page.limit]);
}

export function peekDeadLetter(tx: Transaction, tenant: string, id: string): readonly Notice[] {
  return tx.peek<Notice>(`${DEAD} AND id = ?`, [tenant, id]);
}

/** Drops what has expired, and notices from before `oldest` that nobody sent or revived. */
export async function tidyOutbox(queries: Queries, now: number, oldest: number): Promise<void> {
  await queries.all("DELETE FROM outbox_memos WHERE expires_at <= ?", [now]);
  await queries.all("DELETE FROM slack_messages WHERE expires_at <= ?", [now]);
  for (const channel of channelNames) {
    for (const test of ["IS NULL", "IS NOT NULL"]) {
      await queries.all(
        `DELETE FROM outbox WHERE id IN (SELECT id FROM outbox WHERE channel = ? AND due_at ${test}
           AND at < ? AND COALESCE(retried_at, 0) < ? LIMIT ${DROPPED_AT_ONCE})`,
        [channel, oldest, oldest],
      );
    }
  }
}
