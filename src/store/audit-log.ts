import { type AuditEntry, type ChainHead, emptyHead } from "../audit/entry.ts";
import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { HEAD } from "./chain.ts";
import type { Queries } from "./database.ts";
import { walk } from "./page.ts";

/** An entry with its payload and salt, which are null once erased. */
export interface StoredEntry extends AuditEntry {
  salt: string | null;
  payload: string | null;
}

export const entryColumns = {
  columns: "tenant, seq, at, event, action, actor, seal, commitment, prev, hash, salt",
  large: "payload",
} as const;

export async function readHead(queries: Queries, tenant: string): Promise<ChainHead> {
  const [head] = await queries.all<ChainHead>(HEAD, [tenant]);
  return head ? { seq: head.seq, hash: head.hash } : emptyHead(tenant);
}

export function readHeads(queries: Queries): Promise<(ChainHead & { tenant: string })[]> {
  return queries.all("SELECT tenant, seq, hash FROM tenants ORDER BY tenant");
}

/** Steps through each table's index, so that a tenant is found even if its head was deleted. */
export async function readTenants(queries: Queries): Promise<string[]> {
  const found = new Set<string>();
  for (const table of ["tenants", "audit", "actions"]) {
    const sql = `SELECT MIN(tenant) AS tenant FROM ${table} WHERE tenant > ?`;
    for (let last = ""; ; found.add(last)) {
      const [row] = await queries.all<{ tenant: string | null }>(sql, [last]);
      if (!row?.tenant) break;
      last = row.tenant;
    }
  }
  return [...found].sort();
}

/** Every tenant, or the one wanted. Work on a mistyped one would seem to succeed, so it throws. */
export async function selectTenants(queries: Queries, wanted?: string): Promise<string[]> {
  const tenants = await readTenants(queries);
  if (wanted === undefined) return tenants;
  if (tenants.includes(wanted)) return [wanted];
  throw new AskfirstError("not_found", `The log has no tenant ${quote(wanted)}.`);
}

/** A tenant's entries in order, a page in memory at a time. */
export function readEntries(
  queries: Queries,
  tenant: string,
  after = 0,
): AsyncGenerator<StoredEntry> {
  return walk<StoredEntry>(queries, (last) => ({
    ...entryColumns,
    from: "FROM audit WHERE tenant = ? AND seq > ? ORDER BY seq",
    params: [tenant, last?.seq ?? after],
  }));
}

/** Everything that the log says about one action, oldest first. */
export function readEntriesOf(
  queries: Queries,
  tenant: string,
  action: string,
): Promise<StoredEntry[]> {
  const sql = "SELECT * FROM audit WHERE action = ? AND tenant || '' = ? ORDER BY seq";
  return queries.all(sql, [action, tenant]);
}
