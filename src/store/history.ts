import type { ActionRecord } from "../actions/record.ts";
import { oneOf } from "./actions.ts";
import { bodies } from "./collection.ts";
import type { Queries } from "./database.ts";

/** How far back a look-up walks in an index, however long the history is. */
const WALK = 1000;

/** The amounts, in minor units, of the tool's latest calls in this currency that took effect. */
export async function readPaidAmounts(
  queries: Queries,
  { tenant, tool, seq }: ActionRecord,
  currency: string,
): Promise<number[]> {
  const rows = await queries.all<{ amount: number }>(
    `SELECT amount FROM (SELECT amount, currency, state FROM actions
       WHERE tenant = ? AND tool = ? AND seq < ? ORDER BY seq DESC LIMIT ${WALK}) AS latest
     WHERE currency = ? AND state IN ('succeeded', 'handled')`,
    [tenant, tool, seq, currency],
  );
  return rows.map(({ amount }) => amount);
}

const MARKED = `(SELECT action FROM marks WHERE mark = ? ORDER BY seq DESC LIMIT ${WALK}) AS marked
  CROSS JOIN actions WHERE actions.id = marked.action AND drill IS NULL`;

/** The latest calls of these tools that carry the mark, leaving out those that were blocked. */
export async function readMarked(
  queries: Queries,
  mark: string,
  { tools, since, limit }: { tools: readonly string[]; since: number; limit: number },
): Promise<ActionRecord[]> {
  const ofTools = oneOf("tool", tools);
  const sql = `SELECT body FROM ${MARKED} AND ${ofTools.sql} AND created_at > ?
    AND state <> 'blocked' ORDER BY seq DESC LIMIT ?`;
  return bodies(await queries.all(sql, [mark, ...ofTools.params, since, limit]));
}

/** Whether a call of one of these tools has taken effect on what the mark stands for. */
export async function hasReached(
  queries: Queries,
  mark: string,
  tools: readonly string[],
): Promise<boolean> {
  const ofTools = oneOf("tool", tools);
  const sql = `SELECT id FROM ${MARKED} AND ${ofTools.sql}
    AND state IN ('succeeded', 'handled') LIMIT 1`;
  return (await queries.all(sql, [mark, ...ofTools.params])).length > 0;
}

/** What the same agent did in the same run before this action, latest first. */
export async function readEarlierInRun(
  queries: Queries,
  { tenant, agent, run, seq }: ActionRecord,
  limit: number,
): Promise<ActionRecord[]> {
  if (run === undefined) return [];
  const sql = `SELECT body FROM actions WHERE tenant = ? AND run = ? AND seq < ?
    AND agent || '' = ? AND drill IS NULL ORDER BY seq DESC LIMIT ?`;
  return bodies(await queries.all(sql, [tenant, run, seq, agent, limit]));
}
