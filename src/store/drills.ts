import type { ActionRecord } from "../actions/record.ts";
import { bodies, type Shape } from "./collection.ts";
import type { Queries } from "./database.ts";

/** Whether a tenant runs drills. Its id is the tenant's name. */
export interface DrillSwitch {
  id: string;
  on: boolean;
}

export const drillSwitchShape: Shape<DrillSwitch> = {
  table: { name: "drill_switches", key: ["id"], fixed: ["tenant"], changing: ["body"] },
  keyOf: ({ id }) => id,
  columnsOf: ({ id }) => ({ id }),
};

/** How far back the search for a call to copy walks, however long the history is. */
const WALK = 200;

export async function drillsAreOn(queries: Queries, tenant: string): Promise<boolean> {
  const rows = await queries.all("SELECT body FROM drill_switches WHERE id = ?", [tenant]);
  return bodies<DrillSwitch>(rows)[0]?.on ?? false;
}

/** For a command's `peek`. The expression keeps the planner on the short index of drills. */
export const PENDING_DRILLS = `SELECT id FROM actions
  WHERE tenant = ? AND drill IS NOT NULL AND state || '' = 'pending'`;

/** A tool's latest real calls that took effect and that nobody marked as an incident. */
export async function readSoundCalls(
  queries: Queries,
  tenant: string,
  tool: string,
  limit: number,
): Promise<ActionRecord[]> {
  const sql = `SELECT body FROM (SELECT id AS action FROM actions WHERE tenant = ? AND tool = ?
      ORDER BY seq DESC LIMIT ${WALK}) AS latest CROSS JOIN actions
    WHERE id = latest.action AND state IN ('succeeded', 'handled') AND incident_at IS NULL
    ORDER BY seq DESC LIMIT ?`;
  return bodies(await queries.all(sql, [tenant, tool, limit]));
}

/** The latest real call of an agent or of a tool. */
export async function readLatestCall(
  queries: Queries,
  tenant: string,
  column: "agent" | "tool",
  name: string,
): Promise<ActionRecord | undefined> {
  const sql = `SELECT body FROM actions WHERE tenant = ? AND ${column} = ? AND drill IS NULL
    ORDER BY seq DESC LIMIT 1`;
  return bodies<ActionRecord>(await queries.all(sql, [tenant, name]))[0];
}
