import type { ActionRecord } from "../actions/record.ts";
import type { Transaction } from "./database.ts";

/** Every write waits for these, so a batch of them too large to commit would stop the tenant. */
const DUE_PER_BATCH = 500;
const DUE_BYTES_PER_BATCH = 8 * 1024 * 1024;
const DUE = `SELECT id, octet_length(body) AS bytes FROM actions WHERE tenant = ? AND due_at <= ?
  ORDER BY due_at LIMIT ${DUE_PER_BATCH}`;

export interface Due {
  actions: ActionRecord[];
  more: boolean;
}

/** As many of the actions that time has changed as one commit takes, the longest overdue first. */
export function peekDue(
  tx: Transaction,
  { tenant, now }: { tenant: string; now: number },
  actionWithId: (id: string) => ActionRecord | undefined,
): Due {
  const rows = tx.peek(DUE, [tenant, now]);
  const actions: ActionRecord[] = [];
  let room = DUE_BYTES_PER_BATCH;
  for (const { id, bytes } of rows) {
    if (room <= 0) return { actions, more: true };
    room -= Number(bytes);
    const action = actionWithId(String(id));
    if (action) actions.push(action);
  }
  return { actions, more: rows.length === DUE_PER_BATCH };
}
