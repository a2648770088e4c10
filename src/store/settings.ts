import { AskfirstError } from "../fault.ts";
import type { Database, Queries, Table } from "./database.ts";
import type { Subscription } from "./outbox.ts";

/** What holds for the whole store, whatever the tenant. Each value is kept as JSON. */
export interface Settings {
  version: number;
  /** The fingerprint of the key that made the store's keyed hashes. */
  keys: string;
  /** The active policy, and the real paths of the files that it came from. */
  policy: { hash: string; files: readonly string[] };
  /** The channels that `serve` sends through. Whichever process commits writes their notices. */
  channels: readonly Subscription[];
  /** Where `serve` was last reached, for links from processes that were told no address. */
  address: string;
  /** Set while the store must not be used, because its approvals are or may be live elsewhere. */
  closure: {
    why: "backup" | "incomplete" | "restoring" | "moving" | "moved";
    id: string;
    at: number;
  };
}

export const settingsTable: Table = {
  name: "settings",
  key: ["name"],
  fixed: [],
  changing: ["value"],
};

export async function readSetting<Name extends keyof Settings>(
  queries: Queries,
  name: Name,
): Promise<Settings[Name] | undefined> {
  const sql = "SELECT value FROM settings WHERE name = ?";
  const [row] = await queries.all<{ value: string }>(sql, [name]);
  return row && JSON.parse(row.value);
}

/** With other keys, no hold, budget or idempotency key would be found, and all would start afresh. */
export async function bindToKeys(database: Database, fingerprint: string): Promise<void> {
  let bound = await readSetting(database, "keys");
  if (bound === undefined) {
    const sql = "INSERT INTO settings (name, value) VALUES ('keys', ?) ON CONFLICT DO NOTHING";
    await database.all(sql, [JSON.stringify(fingerprint)]);
    bound = await readSetting(database, "keys");
  }
  if (bound === fingerprint) return;
  throw new AskfirstError(
    "wrong_keys",
    "This store was made with other keys. Every process needs the same `keys` folder in its data directory.",
  );
}
