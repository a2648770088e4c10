import pg from "pg";
import { AskfirstError } from "../../fault.ts";
import { faultOf, types } from "./sql.ts";
import { type Connection, readUrl } from "./url.ts";

export const SERVER_ROLE = `SELECT pg_is_in_recovery() AS standby,
  current_setting('transaction_read_only') = 'on' AS "readOnly"`;

export interface ServerRole {
  standby: boolean;
  readOnly: boolean;
}

export function refuseReadOnly(role: ServerRole | undefined): void {
  if (!role?.standby && !role?.readOnly) return;
  const what = role.standby ? "a read-only standby" : "set to be read-only";
  const message = `PostgreSQL is ${what}, so nothing can be decided. Connect to a primary that takes writes.`;
  throw new AskfirstError("store_unavailable", message);
}

/** Holds a new connection to the URL's `target_session_attrs`. */
export async function requireSession(
  client: pg.ClientBase,
  session: Connection["session"],
): Promise<void> {
  if (session === "any") return;
  const [role] = (await client.query<ServerRole>(SERVER_ROLE)).rows;
  if (session === "read-write" || role?.standby) refuseReadOnly(role);
}

/**
 * Gives `open` each way in which the URL allows a connection, until the server takes one. `open`
 * must leave nothing behind if it fails.
 */
export async function connectBy<OpenedRevision>(
  url: string,
  open: (config: pg.ClientConfig, session: Connection["session"]) => Promise<OpenedRevision>,
): Promise<OpenedRevision> {
  const { attempts, session } = readUrl(url);
  const faults: AskfirstError[] = [];
  for (const config of attempts) {
    try {
      return await open({ ...config, types }, session);
    } catch (error) {
      const fault = faultOf(error);
      faults.push(fault);
      if (!wasTurnedAway(fault.cause)) break;
    }
  }
  throw faults.find((fault) => !offersNoTls(fault.cause)) ?? faults[0];
}

function offersNoTls(error: unknown): boolean {
  return error instanceof Error && error.message.includes("does not support SSL");
}

/** By the server's rules for logins, or in the handshake. An outage is no reason to drop TLS. */
function wasTurnedAway(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return error.code?.startsWith("28") ?? false;
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  return offersNoTls(error) || /SSL|TLS|CERT|SIGNATURE/.test(code);
}
