import type { z } from "zod";
import type { Freeze } from "../actions/draft.ts";
import { seesDrills } from "../actions/drill.ts";
import type { listInput } from "../actions/inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import { type Actor, keyHas, seesTenant } from "../people/actor.ts";
import { bodies } from "./collection.ts";
import type { Queries, Value } from "./database.ts";
import { readPage } from "./page.ts";
import { roleToken } from "./shapes.ts";

export const OPEN_IN_RUN = `SELECT id FROM actions
  WHERE tenant = ? AND run = ? AND state || '' IN ('pending', 'approved', 'running')`;

export const HOLDERS = "SELECT actor FROM audit WHERE action = ? AND event = 'hold.placed'";

/** A piece of a WHERE clause. */
export interface Condition {
  sql: string;
  params: readonly Value[];
}

export function joined(operator: "AND" | "OR", parts: readonly Condition[]): Condition {
  const sql = parts.map((part) => part.sql).join(` ${operator} `);
  return {
    sql: `(${sql || (operator === "AND" ? "1 = 1" : "1 = 0")})`,
    params: parts.flatMap((part) => part.params),
  };
}

export function oneOf(column: string, values: readonly Value[]): Condition {
  if (values.length === 0) return joined("OR", []);
  return { sql: `${column} IN (${values.map(() => "?")})`, params: values };
}

export function routedTo(roles: readonly string[]): Condition {
  const sql = "replace(roles, ?, '') <> roles";
  return joined(
    "OR",
    roles.map((role) => ({ sql, params: [roleToken(role)] })),
  );
}

/** The rows that `canSee` would pass, but for a co-pilot's, whose user has no column. */
export function visibleTo(actor: Actor): Condition {
  const real = seesDrills(actor) ? "" : " AND drill IS NULL";
  const tenant = { sql: `tenant = ?${real}`, params: [actor.tenant] };
  if (seesTenant(actor)) return tenant;
  if (actor.kind === "person") {
    const theirs = joined("OR", [routedTo(actor.roles), oneOf("appeal_role", actor.roles)]);
    return joined("AND", [tenant, theirs]);
  }
  const own = { sql: "agent = ?", params: [actor.name] };
  const executes = joined("AND", [
    ...(actor.ownOnly ? [own] : []),
    ...(actor.tools ? [oneOf("tool", actor.tools)] : []),
  ]);
  const scopes = [
    ...(keyHas(actor, "agent") ? [own] : []),
    ...(keyHas(actor, "executor") ? [executes] : []),
  ];
  const calls = { sql: "change_kind IS NULL", params: [] };
  return joined("AND", [tenant, calls, joined("OR", scopes)]);
}

export async function readAction(
  queries: Queries,
  tenant: string,
  id: string,
): Promise<ActionRecord | undefined> {
  const sql = "SELECT body FROM actions WHERE id = ? AND tenant || '' = ?";
  return bodies<ActionRecord>(await queries.all(sql, [id, tenant]))[0];
}

export async function listActions(
  queries: Queries,
  actor: Actor,
  query: z.output<typeof listInput>,
): Promise<{ items: ActionRecord[]; next: string | null }> {
  const newest = query.order === "newest";
  const parts = [visibleTo(actor)];
  for (const column of ["state", "agent", "run"] as const) {
    const value = query[column];
    if (value !== undefined) parts.push({ sql: `${column} = ?`, params: [value] });
  }
  // The expression keeps the planner on the index of states, which is by far the shorter walk.
  if (query.tools) parts.push(oneOf(query.state ? "tool || ''" : "tool", query.tools));
  if (query.cursor)
    parts.push({ sql: `seq ${newest ? "<" : ">"} ?`, params: [Number(query.cursor)] });
  const where = joined("AND", parts);
  const from = `FROM actions WHERE ${where.sql} ORDER BY seq ${newest ? "DESC" : ""}`;
  const page = { columns: "seq", from, params: where.params };
  const { rows, more } = await readPage(queries, page, query.limit);
  return { items: bodies(rows), next: more ? String(rows.at(-1)?.seq) : null };
}

/** The tenants, or the one given, that have an action which time has changed. */
export async function tenantsDue(queries: Queries, now: number, only?: string): Promise<string[]> {
  const rows = await queries.all<{ tenant: string }>(
    `SELECT tenant FROM tenants WHERE ${only === undefined ? "" : "tenant = ? AND"}
       (SELECT MIN(due_at) FROM actions WHERE tenant = tenants.tenant AND due_at IS NOT NULL) <= ?`,
    only === undefined ? [now] : [only, now],
  );
  return rows.map(({ tenant }) => tenant);
}

export async function dropExpiredHolds(queries: Queries, now: number): Promise<void> {
  const expired = await queries.all("SELECT id FROM holds WHERE expires_at <= ? LIMIT 1", [now]);
  if (expired.length > 0) await queries.all("DELETE FROM holds WHERE expires_at <= ?", [now]);
}

export async function readFreezes(queries: Queries, tenant: string): Promise<Freeze[]> {
  return bodies(
    await queries.all("SELECT body FROM freezes WHERE tenant = ? ORDER BY id", [tenant]),
  );
}
