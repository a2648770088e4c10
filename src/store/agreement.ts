import { setImmediate as nextTurn } from "node:timers/promises";
import type { ActionRecord } from "../actions/record.ts";
import type { ChainHead } from "../audit/entry.ts";
import { isSealOf } from "../audit/seal.ts";
import { columnsOf, type Queries, type Row } from "./database.ts";
import { walk } from "./page.ts";
import { actionShape } from "./shapes.ts";

const ENTRIES_PER_STEP = 5000;

export const LATEST_SEAL = `(SELECT seal FROM audit WHERE action = actions.id AND seal IS NOT NULL
  ORDER BY seq DESC LIMIT 1) AS seal`;

/** One statement reads a row with its seal, so a write that lands meanwhile raises no alarm. */
const SEALED_COLUMNS = [
  ...columnsOf(actionShape.table).filter((name) => name !== "body"),
  LATEST_SEAL,
].join(", ");

const MISSING_ACTION = `
  SELECT action, seq FROM audit WHERE tenant = ? AND seq > ? AND seq <= ? AND seal IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM actions WHERE id = audit.action AND tenant = audit.tenant)
  ORDER BY seq LIMIT 1`;

const UNEXPLAINED_ERASURE = `
  SELECT seq FROM audit AS gone WHERE tenant = ? AND seq > ? AND seq <= ? AND payload IS NULL
    AND CASE WHEN action IS NULL
      THEN NOT EXISTS (SELECT 1 FROM audit
        WHERE tenant = gone.tenant AND seq > gone.seq AND event = 'subject.erased')
      ELSE NOT EXISTS (SELECT 1 FROM audit
        WHERE action = gone.action AND seq > gone.seq
          AND event IN ('action.erased', 'action.reason_erased'))
    END
  ORDER BY seq LIMIT 1`;

export interface Disagreement {
  seq?: number;
  problem: string;
}

/** Finds the first place where a tenant's actions are not what its log, up to `head`, says. */
export async function findDisagreement(
  queries: Queries,
  tenant: string,
  head: ChainHead,
): Promise<Disagreement | undefined> {
  const rows = walk(queries, (last: Row | undefined) => ({
    columns: SEALED_COLUMNS,
    from: "FROM actions WHERE tenant = ? AND seq > ? ORDER BY seq",
    params: [tenant, last?.seq ?? -Number.MAX_SAFE_INTEGER],
  }));
  for await (const row of rows) {
    const problem = problemWith(row);
    if (problem) return { problem: `the row of action ${JSON.stringify(row.id)} ${problem}` };
  }
  for (let from = 0; from < head.seq; from += ENTRIES_PER_STEP) {
    const step = [tenant, from, from + ENTRIES_PER_STEP];
    const [lost] = await queries.all(MISSING_ACTION, step);
    await nextTurn();
    if (lost) {
      const problem = `entry ${lost.seq} is about action ${lost.action}, whose row was removed`;
      return { seq: Number(lost.seq), problem };
    }
    const [wiped] = await queries.all(UNEXPLAINED_ERASURE, step);
    if (wiped) {
      const problem = `the payload of entry ${wiped.seq} is gone, but the log records no erasure of it`;
      return { seq: Number(wiped.seq), problem };
    }
  }
  return undefined;
}

function problemWith(row: Row): string | undefined {
  if (row.seal === null) return "has no entry in the log";
  if (!isSealOf(String(row.body), row.seal)) return "was altered after its last entry";
  const action: ActionRecord = JSON.parse(String(row.body));
  const expected = Object.entries({ ...actionShape.columnsOf(action), tenant: action.tenant });
  const [column] = expected.find(([name, value]) => row[name] !== value) ?? [];
  return column && `has an altered ${column}`;
}
