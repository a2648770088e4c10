import { oneOf } from "./actions.ts";
import type { Queries } from "./database.ts";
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
  queries: Queries,
  channel: ChannelName,
  lease: Lease,
  limit: number,
): Promise<Notice[]> {
  return take(queries, "channel", channel, lease, limit);
}

export function leaseDigest(queries: Queries, digest: string, lease: Lease): Promise<Notice[]> {
  return take(queries, "digest", digest, lease, LARGEST_DIGEST);
}

/** PostgreSQL tests the outer `due_at` again on a row that another node has just taken. */
async function take(
  queries: Queries,
  column: "channel" | "digest",
  value: string,
  { holder, now, until }: Lease,
  limit: number,
): Promise<Notice[]> {
  const taken = await queries.all<Notice>(
    `UPDATE outbox SET lease = ?, due_at = ? WHERE due_at <= ? AND id IN (
       SELECT id FROM outbox WHERE ${column} = ? AND due_at <= ? ORDER BY due_at, seq LIMIT ?)
     RETURNING *`,
    [holder, until, now, value, now, limit],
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
