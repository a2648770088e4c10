import type { ActionRecord } from "../actions/record.ts";
import { oneOf } from "./actions.ts";
import { entryColumns, type StoredEntry } from "./audit-log.ts";
import { bodies } from "./collection.ts";
import type { Queries } from "./database.ts";
import { type Page, readPage } from "./page.ts";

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

const ON_TARGET = `(SELECT action FROM marks WHERE mark = ? ORDER BY seq DESC LIMIT ${WALK}) AS marked
  CROSS JOIN actions WHERE actions.id = marked.action AND drill IS NULL`;

/** The latest calls of these tools that carry the mark, leaving out those that were blocked. */
export async function readOnTarget(
  queries: Queries,
  mark: string,
  { tools, since, limit }: { tools: readonly string[]; since: number; limit: number },
): Promise<ActionRecord[]> {
  const ofTools = oneOf("tool", tools);
  const sql = `SELECT body FROM ${ON_TARGET} AND ${ofTools.sql} AND created_at > ?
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
  const sql = `SELECT id FROM ${ON_TARGET} AND ${ofTools.sql}
    AND state IN ('succeeded', 'handled') LIMIT 1`;
  return (await queries.all(sql, [mark, ...ofTools.params])).length > 0;
}

/**
 * What the same agent did in the same run, up to `limit` on each side of this action, in order.
 * A drill is among them while it waits, or its absence would give it away.
 */
export async function readRun(
  queries: Queries,
  { tenant, agent, run, seq }: ActionRecord,
  limit: number,
): Promise<{ before: ActionRecord[]; after: ActionRecord[] }> {
  if (run === undefined) return { before: [], after: [] };
  const side = async (rest: string) => {
    const sql = `SELECT body FROM actions WHERE tenant = ? AND run = ? AND agent || '' = ?
      AND (drill IS NULL OR state || '' = 'pending') AND ${rest}`;
    return bodies<ActionRecord>(
      await queries.all(`${sql} LIMIT ?`, [tenant, run, agent, seq, limit]),
    );
  };
  const before = await side("seq < ? ORDER BY seq DESC");
  return { before: before.reverse(), after: await side("seq > ? ORDER BY seq") };
}

/** The latest entries about an action, oldest first, without repeats or what gives a drill away. */
export async function readTimeline(
  queries: Queries,
  { tenant, id }: ActionRecord,
): Promise<StoredEntry[]> {
  const sql = `SELECT ${entryColumns.columns}, payload FROM audit
    WHERE action = ? AND tenant || '' = ? AND event NOT IN
    ('action.details', 'action.extended', 'action.replayed', 'action.joined', 'action.revealed')
    AND event NOT LIKE 'drill.%' ORDER BY seq DESC LIMIT 100`;
  return (await queries.all<StoredEntry>(sql, [id, tenant])).reverse();
}

/** The tenant's entries below `before`, latest first, of one action or of all. */
export function readEntriesBefore(
  queries: Queries,
  tenant: string,
  { before, limit, action }: { before: number; limit: number; action?: string | undefined },
): Promise<Page<StoredEntry>> {
  const scope = action === undefined ? "tenant = ?" : "action = ? AND tenant || '' = ?";
  const from = `FROM audit WHERE ${scope} AND seq < ? ORDER BY seq DESC`;
  const params = [...(action === undefined ? [] : [action]), tenant, before];
  return readPage(queries, { ...entryColumns, from, params }, limit);
}
