import { oneOf } from "./actions.ts";
import type { Database, Queries } from "./database.ts";
import type { ChannelName, Notice } from "./outbox.ts";

const LARGEST_DIGEST = 1000;

/** One sender's hold on the notices that it is working on. */
export interface Lease {
  holder: string;
  now: number;
  until: number;
}

export async function nextDue(queries: Queries, channel: ChannelName): Promise<number | undefined> {
  const sql = "SELECT MIN(due_at) AS due_at FROM outbox WHERE channel = ? AND due_at IS NOT NULL";
  const [row] = await queries.all<Pick<Notice, "due_at">>(sql, [channel]);
  return row?.due_at ?? undefined;
}

export function leaseDue(
  database: Database,
  channel: ChannelName,
  lease: Lease,
  limit: number,
): Promise<Notice[]> {
  return take(database, "channel", channel, lease, limit);
}

export function leaseDigest(database: Database, digest: string, lease: Lease): Promise<Notice[]> {
  return take(database, "digest", digest, lease, LARGEST_DIGEST);
}

/** Passes over rows that another node is taking. Two nodes that waited for them could deadlock. */
async function take(
  database: Database,
  column: "channel" | "digest",
  value: string,
  { holder, now, until }: Lease,
  limit: number,
): Promise<Notice[]> {
  const locking = database.dialect === "postgres" ? "FOR UPDATE SKIP LOCKED" : "";
  const taken = await database.all<Notice>(
    `WITH due AS MATERIALIZED (
       SELECT id FROM outbox WHERE ${column} = ? AND due_at <= ?
       ORDER BY due_at, seq LIMIT ? ${locking})
     UPDATE outbox SET lease = ?, due_at = ? WHERE id IN (SELECT id FROM due) RETURNING *`,
    [value, now, limit, holder, until],
  );
  return taken.sort((a, b) => a.seq - b.seq);
}

function idsOf(notices: readonly Notice[]) {
  return oneOf(
    "id",
    notices.map(({ id }) => id),
  );
}

/** Moves the end of a lease: later to keep it, or to the present to give it up. */
export async function moveLease(
  queries: Queries,
  notices: readonly Notice[],
  holder: string,
  until: number,
): Promise<void> {
  const { sql, params } = idsOf(notices);
  await queries.all(`UPDATE outbox SET due_at = ? WHERE lease = ? AND ${sql}`, [
    until,
    holder,
    ...params,
  ]);
}

/** Returns how many were still there. */
export async function removeNotices(queries: Queries, notices: readonly Notice[]): Promise<number> {
  const { sql, params } = idsOf(notices);
  return (await queries.all(`DELETE FROM outbox WHERE ${sql} RETURNING id`, params)).length;
}

/** With no time to try again, they become dead letters. */
export async function recordFailure(
  queries: Queries,
  notices: readonly Notice[],
  holder: string,
  failure: { error: string; dueAt: number | null },
): Promise<void> {
  const { sql, params } = idsOf(notices);
  await queries.all(
    `UPDATE outbox SET due_at = ?, error = ?, attempts = attempts + 1, lease = NULL
     WHERE lease = ? AND ${sql}`,
    [failure.dueAt, failure.error, holder, ...params],
  );
}
