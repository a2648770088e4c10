import type { ChannelName } from "../actions/notice.ts";
import type { Queries } from "./database.ts";
import { readSetting } from "./settings.ts";

/** Counts stop here, so that a scrape stays quick however large a backlog grows. */
const MOST_COUNTED = 100_000;

export interface Backlog {
  count: number;
  /** When the oldest was made, or null if there is none. */
  oldest: number | null;
}

const counted = (rows: string) =>
  `(SELECT COUNT(*) FROM (SELECT 1 AS one ${rows} LIMIT ${MOST_COUNTED}) AS found)`;

export async function actionBacklog(
  queries: Queries,
  tenant: string,
  state: string,
): Promise<Backlog> {
  const rows = "FROM actions WHERE tenant = ? AND state = ?";
  const [found] = await queries.all<Backlog>(
    `SELECT ${counted(rows)} AS count, (SELECT created_at ${rows} ORDER BY seq LIMIT 1) AS oldest`,
    [tenant, state, tenant, state],
  );
  return found ?? { count: 0, oldest: null };
}

export interface OutboxCounts {
  channel: ChannelName;
  waiting: number;
  dead: number;
  /** The age of the oldest notice that waits, or 0. */
  lagMs: number;
}

/** One entry for each channel that is on, over all tenants unless one is named. */
export async function outboxCounts(
  queries: Queries,
  now: number,
  tenant?: string,
): Promise<OutboxCounts[]> {
  const tenants = tenant === undefined ? [] : [tenant];
  const rows = (test: string) =>
    `FROM outbox WHERE channel = ? ${tenants.length > 0 ? "AND tenant = ?" : ""} AND due_at ${test}`;
  const sql = `SELECT ${counted(rows("IS NOT NULL"))} AS count, ${counted(rows("IS NULL"))} AS dead,
    (SELECT at ${rows("IS NOT NULL")} ORDER BY at LIMIT 1) AS oldest`;
  const counts: OutboxCounts[] = [];
  for (const { channel } of (await readSetting(queries, "channels")) ?? []) {
    const scope = [channel, ...tenants];
    const [row] = await queries.all<Backlog & { dead: number }>(sql, [
      ...scope,
      ...scope,
      ...scope,
    ]);
    const lagMs = Math.max(0, now - (row?.oldest ?? now));
    counts.push({ channel, waiting: row?.count ?? 0, dead: row?.dead ?? 0, lagMs });
  }
  return counts;
}
