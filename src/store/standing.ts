import type { StandingApproval } from "../actions/standing/record.ts";
import { bodies, type Shape } from "./collection.ts";
import type { Queries } from "./database.ts";

export const standingShape: Shape<StandingApproval> = {
  table: {
    name: "standing",
    key: ["tenant", "id"],
    fixed: ["scope", "expires_at"],
    changing: ["body"],
  },
  keyOf: ({ id }) => id,
  columnsOf: ({ id, scope, expiresAt }) => ({ id, scope, expires_at: expiresAt }),
};

/** Those in force, the newest first. */
export async function readStanding(
  queries: Queries,
  tenant: string,
  now: number,
): Promise<StandingApproval[]> {
  const sql = "SELECT body FROM standing WHERE tenant = ? AND expires_at > ?";
  const all = bodies<StandingApproval>(await queries.all(sql, [tenant, now]));
  return all.sort((a, b) => (a.id < b.id ? 1 : -1));
}

export async function tenantsWithStanding(queries: Queries): Promise<string[]> {
  const rows = await queries.all<{ tenant: string }>("SELECT DISTINCT tenant FROM standing", []);
  return rows.map(({ tenant }) => tenant);
}

export async function dropExpiredStanding(queries: Queries, now: number): Promise<void> {
  const expired = "FROM standing WHERE expires_at <= ?";
  if ((await queries.all(`SELECT id ${expired} LIMIT 1`, [now])).length === 0) return;
  await queries.all(`DELETE ${expired}`, [now]);
}
