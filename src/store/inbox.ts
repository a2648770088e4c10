import type { ActionRecord } from "../actions/record.ts";
import type { State } from "../actions/state.ts";
import type { Actor } from "../people/actor.ts";
import { type Condition, joined, routedTo, visibleTo } from "./actions.ts";
import type { Queries } from "./database.ts";
import { type Page, type PageQuery, readPage, walkActions } from "./page.ts";

/** An action with its place in the list that it came from. */
export interface Placed {
  record: ActionRecord;
  place: readonly number[];
}

/** The pending actions that are routed to the actor, or all that they may see. */
export function inboxOf(actor: Actor, scope: "mine" | "all"): Condition {
  const pending = { sql: "inbox_rank IS NOT NULL", params: [] };
  const mine = scope === "mine" ? [routedTo(actor.roles)] : [];
  return joined("AND", [visibleTo(actor), pending, ...mine]);
}

export async function countWhere(queries: Queries, where: Condition): Promise<number> {
  const sql = `SELECT CAST(COUNT(*) AS BIGINT) AS total FROM actions WHERE ${where.sql}`;
  return (await queries.all<{ total: number }>(sql, where.params))[0]?.total ?? 0;
}

/** The most urgent first, and then the least time left. */
export function readInbox(
  queries: Queries,
  where: Condition,
  [rank = -1, seq = 0]: readonly number[],
  limit: number,
): Promise<Page<Placed>> {
  const from = `FROM actions WHERE ${where.sql} AND (inbox_rank, seq) > (?, ?)
    ORDER BY inbox_rank, seq`;
  const params = [...where.params, rank, seq];
  return readPlaced(queries, ["inbox_rank", "seq"], { from, params }, limit);
}

type Columns = { state?: State | undefined; agent?: string | undefined; tool?: string | undefined };

/**
 * The tenant's actions, latest first, whoever may see them. One column picks the index, and the
 * caller tests the rest, so that no query walks far to fill its page.
 */
export function readLatest(
  queries: Queries,
  tenant: string,
  columns: Columns,
  [seq = Number.MAX_SAFE_INTEGER]: readonly number[],
  limit: number,
): Promise<Page<Placed>> {
  const column = (["state", "tool", "agent"] as const).find((name) => columns[name] !== undefined);
  const from = `FROM actions WHERE tenant = ? ${column ? `AND ${column} = ?` : ""}
    AND seq < ? ORDER BY seq DESC`;
  const params = [tenant, ...(column ? [columns[column] ?? ""] : []), seq];
  return readPlaced(queries, ["seq"], { from, params }, limit);
}

/** The oldest actions in a state, or in dispute, that this actor may see. */
export function oldestIn(
  queries: Queries,
  actor: Actor,
  state: State | "disputed",
  most: number,
): AsyncGenerator<ActionRecord> {
  const wanted =
    state === "disputed"
      ? { sql: "disputed IS NOT NULL", params: [] }
      : { sql: "state = ?", params: [state] };
  const where = joined("AND", [visibleTo(actor), wanted]);
  const from = `FROM actions WHERE ${where.sql} AND seq > ? ORDER BY seq`;
  return walkActions(
    queries,
    (last) => ({ columns: "seq", from, params: [...where.params, last?.seq ?? 0] }),
    most,
  );
}

/** Every agent that has made a call, by steps through the index. */
export async function readAgents(queries: Queries, tenant: string): Promise<string[]> {
  const rows = await queries.all<{ name: string }>(
    `WITH RECURSIVE agents (name) AS (
       SELECT MIN(agent) FROM actions WHERE tenant = ?
       UNION ALL SELECT (SELECT MIN(agent) FROM actions WHERE tenant = ? AND agent > name)
         FROM agents WHERE name IS NOT NULL)
     SELECT name FROM agents WHERE name IS NOT NULL`,
    [tenant, tenant],
  );
  return rows.map(({ name }) => name);
}

async function readPlaced(
  queries: Queries,
  place: readonly string[],
  query: Omit<PageQuery, "columns">,
  limit: number,
): Promise<Page<Placed>> {
  const { rows, more } = await readPage(queries, { ...query, columns: place.join() }, limit);
  const placed = rows.map((row) => ({
    record: JSON.parse(String(row.body)),
    place: place.map((column) => Number(row[column])),
  }));
  return { rows: placed, more };
}

/** How many of these actions have each set of roles, in the form of the `roles` column. */
export function countByRoles(
  queries: Queries,
  where: Condition,
): Promise<{ roles: string; total: number }[]> {
  const sql = `SELECT roles, CAST(COUNT(*) AS BIGINT) AS total FROM actions WHERE ${where.sql}
    GROUP BY roles`;
  return queries.all(sql, where.params);
}

/** Whether anyone in the tenant was ever sent a sign-in link, or has signed in. */
export async function consoleWasOpened(queries: Queries, tenant: string): Promise<boolean> {
  const sql = `SELECT id FROM credentials WHERE tenant = ? AND person IS NOT NULL
    AND (body LIKE '%"kind":"link"%' OR body LIKE '%"kind":"session"%') LIMIT 1`;
  return (await queries.all(sql, [tenant])).length > 0;
}
