import type { ChainHead } from "../audit/entry.ts";
import type { Queries, Transaction } from "./database.ts";
import { type ChannelName, channelNames, type Notice } from "./outbox.ts";
import { readSetting } from "./settings.ts";

const MOST_COUNTED = 100_000;
const DROPPED_AT_ONCE = 5000;

export interface OutboxCounts {
  channel: ChannelName;
  /** This and `dead` stop at 100,000. */
  waiting: number;
  dead: number;
  /** The age of the oldest notice that waits, or 0. */
  lagMs: number;
}

/** One entry for each subscribed channel, over all tenants. */
export async function outboxCounts(queries: Queries, now: number): Promise<OutboxCounts[]> {
  const rows = (test: string) => `FROM outbox WHERE channel = ? AND due_at ${test}`;
  const count = (test: string) =>
    `SELECT COUNT(*) FROM (SELECT 1 AS one ${rows(test)} LIMIT ${MOST_COUNTED}) AS found`;
  const sql = `SELECT (${count("IS NOT NULL")}) AS waiting, (${count("IS NULL")}) AS dead,
    (SELECT MIN(at) ${rows("IS NOT NULL")}) AS oldest`;
  const counts: OutboxCounts[] = [];
  for (const { channel } of (await readSetting(queries, "channels")) ?? []) {
    const [row] = await queries.all<{ waiting: number; dead: number; oldest: number | null }>(sql, [
      channel,
      channel,
      channel,
    ]);
    const lagMs = Math.max(0, now - (row?.oldest ?? now));
    counts.push({ channel, waiting: row?.waiting ?? 0, dead: row?.dead ?? 0, lagMs });
  }
  return counts;
}

/** The age in milliseconds of the oldest notice that waits on any channel, or 0. */
export async function outboxLag(queries: Queries, now: number): Promise<number> {
  return Math.max(0, ...(await outboxCounts(queries, now)).map(({ lagMs }) => lagMs));
}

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

export function readHeads(queries: Queries): Promise<(ChainHead & { tenant: string })[]> {
  return queries.all("SELECT tenant, seq, hash FROM tenants ORDER BY tenant");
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
