import type { ActionRecord } from "../actions/record.ts";
import { oneOf } from "./actions.ts";
import type { Window } from "./clock.ts";
import { CHARGED_BETWEEN, USAGE } from "./counters.ts";
import type { Queries } from "./database.ts";
import { walkActions } from "./page.ts";

/** A counter's open reservations, plus its charges in the window. */
export async function readUse(
  queries: Queries,
  counter: string,
  { since, ahead }: Window,
): Promise<number> {
  const sum = async (sql: string, params: readonly (string | number)[]) =>
    (await queries.all<{ used: number }>(sql, params))[0]?.used ?? 0;
  const total = await sum(USAGE, [since, since, counter]);
  return ahead ? total - (await sum(CHARGED_BETWEEN, [counter, ahead.after, ahead.until])) : total;
}

/**
 * The counters that these tools charged in the window, the fullest first, each with one such call.
 * `ofCalls` leaves out sums of money, whose minor units would outrank every count of calls.
 */
export function readCharged(
  queries: Queries,
  tenant: string,
  tools: readonly string[],
  { since, ofCalls, limit }: { since: number; ofCalls: boolean; limit: number },
): Promise<{ counter: string; action: string }[]> {
  const ofTools = oneOf("tool || ''", tools);
  const sql = `SELECT counter, MAX(action) AS action FROM charges CROSS JOIN actions
    WHERE at > ? ${ofCalls ? "AND units = 1" : ""}
    AND actions.id = charges.action AND tenant || '' = ? AND ${ofTools.sql}
    GROUP BY counter ORDER BY SUM(units) DESC LIMIT ?`;
  return queries.all(sql, [since, tenant, ...ofTools.params, limit]);
}

/** The calls of these tools whose charges may be an open reservation, with no date yet. */
export function reserving(
  queries: Queries,
  tenant: string,
  tools: readonly string[],
  most: number,
): AsyncGenerator<ActionRecord> {
  const ofTools = oneOf("tool || ''", tools);
  const from = `FROM actions WHERE tenant = ? AND state IN ('approved', 'running', 'unknown')
    AND ${ofTools.sql} AND seq + 0 > ? ORDER BY seq + 0`;
  return walkActions(
    queries,
    (last) => ({ columns: "seq", from, params: [tenant, ...ofTools.params, last?.seq ?? 0] }),
    most,
  );
}
