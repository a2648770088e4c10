import type { ActionRecord } from "../actions/record.ts";
import { bodies } from "./collection.ts";
import type { Queries } from "./database.ts";

const pageSize = 200;

/** A tenant's actions up to `head`, without its drills, oldest first, a page at a time. */
export async function* actionsInOrder(
  queries: Queries,
  head: { tenant: string; seq: number },
  since: number,
): AsyncGenerator<ActionRecord> {
  // Dates have no index. Leaving old bodies out, and not their rows, keeps each page's scan short.
  const sql = `SELECT seq, CASE WHEN created_at >= ? AND drill IS NULL THEN body END AS body
    FROM actions WHERE tenant = ? AND seq > ? AND seq <= ? ORDER BY seq LIMIT ?`;
  for (let after = 0; ; ) {
    const rows = await queries.all(sql, [since, head.tenant, after, head.seq, pageSize]);
    yield* bodies<ActionRecord>(rows.filter(({ body }) => body !== null));
    if (rows.length < pageSize) return;
    after = Number(rows.at(-1)?.seq);
  }
}
