import type { ActionRecord } from "../actions/record.ts";
import type { Queries } from "./database.ts";
import { walkActions } from "./page.ts";

/** A tenant's actions up to `head`, without its drills, oldest first, a page at a time. */
export function actionsInOrder(
  queries: Queries,
  head: { tenant: string; seq: number },
  since: number,
): AsyncGenerator<ActionRecord> {
  return walkActions(queries, (last) => ({
    columns: "seq",
    // Dates have no index. Leaving old bodies out, and not their rows, keeps each page's scan short.
    onlyIf: "created_at >= ? AND drill IS NULL",
    from: "FROM actions WHERE tenant = ? AND seq > ? AND seq <= ? ORDER BY seq",
    params: [since, head.tenant, last?.seq ?? 0, head.seq],
  }));
}
