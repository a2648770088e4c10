import type { Notice } from "../actions/notice.ts";
import type { Queries, Transaction } from "./database.ts";

const DEAD = "SELECT * FROM outbox WHERE tenant = ? AND due_at IS NULL";

/** Newest first. */
export function readDeadLetters(
  queries: Queries,
  tenant: string,
  page: { cursor?: string | undefined; limit: number },
): Promise<Notice[]> {
  const before = page.cursor === undefined ? [] : [page.cursor];
  const sql = `${DEAD} ${before.length > 0 ? "AND id < ?" : ""} ORDER BY id DESC LIMIT ?`;
  return queries.all(sql, [tenant, ...before, page.limit]);
}

export function peekDeadLetter(tx: Transaction, tenant: string, id: string): readonly Notice[] {
  return tx.peek<Notice>(`${DEAD} AND id = ?`, [tenant, id]);
}
