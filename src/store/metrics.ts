import type { Queries } from "./database.ts";

/** Counts stop here, so that a scrape stays quick however large a backlog grows. */
const MOST_COUNTED = 100_000;

export interface Backlog {
  count: number;
  /** When the oldest was made, or null if there is none. */
  oldest: number | null;
}

export const counted = (rows: string) =>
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
