import { type AuditEntry, type ChainHead, emptyHead } from "../audit/entry.ts";
import { HEAD } from "./chain.ts";
import type { Queries } from "./database.ts";
import { walk } from "./page.ts";

/** An entry with its payload and salt, which are null once erased. */
export interface StoredEntry extends AuditEntry {
  salt: string | null;
  payload: string | null;
}

/** A time that no date has would fail the read as if the store were down. As -1 it fails its hash. */
const AT = "CASE WHEN at BETWEEN 0 AND 8640000000000000 THEN at ELSE -1 END AS at";

export const entryColumns = {
  columns: `tenant, seq, ${AT}, event, action, actor, seal, commitment, prev, hash, salt`,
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
