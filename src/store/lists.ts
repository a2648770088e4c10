import type { z } from "zod";
import type { Freeze, Hold } from "../actions/draft.ts";
import type { holdsInput, pageInput } from "../actions/inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import type { Credential, Key } from "../people/credential.ts";
import type { Person } from "../people/person.ts";
import { type Condition, joined, visibleTo } from "./actions.ts";
import { bodies } from "./collection.ts";
import type { Queries } from "./database.ts";
import { readPage } from "./page.ts";

type PageQuery = z.output<typeof pageInput>;

interface Listed<Item> {
  items: Item[];
  next: string | null;
}

/** The holds in force whose action the actor may see, each once, however many targets it covers. */
export async function listHolds(
  queries: Queries,
  actor: Actor,
  now: number,
  { limit, cursor, order }: z.output<typeof holdsInput>,
): Promise<Listed<{ hold: Hold; action: ActionRecord }>> {
  const [past, direction] = order === "newest" ? ["<", "DESC"] : [">", "ASC"];
  const visible = visibleTo(actor);
  const where = joined("AND", [
    { sql: "tenant = ? AND expires_at + 0 > ?", params: [actor.tenant, now] },
    ...(cursor === undefined ? [] : [{ sql: `id ${past} ?`, params: [cursor] }]),
    {
      sql: `EXISTS (SELECT 1 FROM actions WHERE actions.id = holds.action AND ${visible.sql})`,
      params: visible.params,
    },
  ]);
  const from = `FROM (SELECT id AS place, MIN(action) AS source, MIN(body) AS hold FROM holds
      WHERE ${where.sql} GROUP BY id ORDER BY id ${direction} LIMIT ?) AS listed CROSS JOIN actions
    WHERE actions.id = listed.source ORDER BY place ${direction}`;
  const query = { columns: "place, hold", from, params: [...where.params, limit + 1] };
  const { rows, more } = await readPage(queries, query, limit);
  return {
    items: rows.map((row) => ({
      hold: JSON.parse(String(row.hold)),
      action: JSON.parse(String(row.body)),
    })),
    next: more ? String(rows.at(-1)?.place) : null,
  };
}

/** The incidents that the actor may see, the latest mark first. */
export async function listIncidents(
  queries: Queries,
  actor: Actor,
  { limit, cursor }: PageQuery,
): Promise<Listed<ActionRecord>> {
  const [at = Number.MAX_SAFE_INTEGER, seq = 0] = cursor?.split("-").map(Number) ?? [];
  const marked = {
    sql: "incident_at IS NOT NULL AND (incident_at, seq) < (?, ?)",
    params: [at, seq],
  };
  const { sql, params } = joined("AND", [visibleTo(actor), marked]);
  const from = `FROM actions WHERE ${sql} ORDER BY incident_at DESC, seq DESC`;
  const query = { columns: "incident_at, seq", from, params };
  const { rows, more } = await readPage(queries, query, limit);
  const last = more ? rows.at(-1) : undefined;
  return { items: bodies(rows), next: last ? `${last.incident_at}-${last.seq}` : null };
}

/** An agent's key sees only the freezes that can stop it. */
export function listFreezes(queries: Queries, actor: Actor, query: PageQuery) {
  const own = joined("OR", [not(has('"agent":')), has(`"agent":${JSON.stringify(actor.name)}`)]);
  const seen = actor.kind === "person" || seesTenant(actor) ? [] : [own];
  return listRows<Freeze>(queries, "freezes", "id", [inTenant(actor), ...seen], query);
}

/** Those who have not been removed, by address. */
export function listPeople(queries: Queries, actor: Actor, query: PageQuery) {
  const present = not(has('"removed":true'));
  return listRows<Person>(queries, "people", "email", [inTenant(actor), present], query);
}

export function listKeys(queries: Queries, actor: Actor, query: PageQuery) {
  const isKey = { sql: "person IS NULL", params: [] };
  return listRows<Key>(queries, "credentials", "id", [inTenant(actor), isKey], query);
}

export async function readCredential(queries: Queries, tenant: string, id: string) {
  const sql = "SELECT body FROM credentials WHERE id = ? AND tenant || '' = ?";
  return bodies<Credential>(await queries.all(sql, [id, tenant]))[0];
}

const inTenant = ({ tenant }: Actor): Condition => ({ sql: "tenant = ?", params: [tenant] });

/** JSON escapes every quote inside a text, so a field's quoted name is found only as a field. */
const has = (field: string): Condition => ({
  sql: "replace(body, ?, '') <> body",
  params: [field],
});

const not = ({ sql, params }: Condition): Condition => ({ sql: `NOT (${sql})`, params });

async function listRows<Item>(
  queries: Queries,
  table: string,
  column: string,
  conditions: readonly Condition[],
  { limit, cursor }: PageQuery,
): Promise<Listed<Item>> {
  const later = cursor === undefined ? [] : [{ sql: `${column} > ?`, params: [cursor] }];
  const { sql, params } = joined("AND", [...conditions, ...later]);
  const from = `FROM ${table} WHERE ${sql} ORDER BY ${column}`;
  const { rows, more } = await readPage(queries, { columns: column, from, params }, limit);
  return { items: bodies(rows), next: more ? String(rows.at(-1)?.[column]) : null };
}
