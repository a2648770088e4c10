import { type RunPart, STATE } from "../actions/origins.ts";
import { newRun } from "../policy/origins/memory.ts";
import type { Shape } from "./collection.ts";
import type { Queries, Statement } from "./database.ts";

export const partId = (run: string, name: string): string => `${run} ${name}`;

export const runPartShape: Shape<RunPart> = {
  table: {
    name: "run_memory",
    key: ["id"],
    fixed: ["tenant", "run"],
    changing: ["ends_at", "body"],
  },
  keyOf: ({ run, name }) => partId(run, name),
  columnsOf: (part) => ({
    id: partId(part.run, part.name),
    run: part.run,
    ends_at: "state" in part ? (part.endsAt ?? null) : null,
  }),
};

/** The expressions keep the planner on the index of runs. */
export const TOOLS_STARTED = `SELECT DISTINCT tool || '' AS tool FROM actions
  WHERE tenant = ? AND run = ? AND agent || '' = ?
    AND state || '' IN ('running', 'succeeded', 'failed', 'unknown')`;

export function dropHashes(run: string): Statement {
  const sql = "DELETE FROM run_memory WHERE run = ? AND id <> ?";
  return { sql, params: [run, partId(run, STATE)] };
}

/** The runs of the tenant that still know something. */
export async function readRemembered(queries: Queries, tenant: string): Promise<string[]> {
  const sql = "SELECT run FROM run_memory WHERE ends_at IS NOT NULL AND tenant = ?";
  return (await queries.all<{ run: string }>(sql, [tenant])).map(({ run }) => run);
}

/** A run that read what its actions do not show keeps its first row, so that it cannot start clean. */
export async function dropIdleRuns(queries: Queries, now: number): Promise<void> {
  const idle = "SELECT run FROM run_memory WHERE ends_at <= ?";
  if ((await queries.all(`${idle} LIMIT 1`, [now])).length === 0) return;
  const isTainted = `(body LIKE '%"tainted":true%' OR body LIKE '%"sawOutside":true%')`;
  await queries.all(`DELETE FROM run_memory WHERE run IN (${idle}) AND NOT ${isTainted}`, [now]);
  const bare = JSON.stringify({ name: STATE, epoch: "", state: { ...newRun, tainted: true } });
  await queries.all(`UPDATE run_memory SET ends_at = NULL, body = ? WHERE ends_at <= ?`, [
    bare,
    now,
  ]);
}
