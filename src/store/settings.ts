import type { Subscription } from "../actions/notice.ts";
import { AskfirstError } from "../fault.ts";
import type { Provider } from "../people/sign-in.ts";
import { type Database, onConflict, type Queries, type Table } from "./database.ts";

/** Where a policy came from. */
export interface PolicySource {
  /** The real path of its file, or of the program in whose code it is. */
  real: string;
  /** The path as it was given, before links were followed. */
  named?: string | undefined;
  /** The way to `real` from the data folder, which stays the same when a project moves. */
  fromData?: string | undefined;
  host: string;
  inCode?: true | undefined;
  /** When its files last changed, or it was applied. */
  editedAt?: number | undefined;
  /** A hash of its files' text. */
  text?: string | undefined;
}

/** What holds for the whole store, whatever the tenant. Each value is kept as JSON. */
export interface Settings {
  version: number;
  /** The fingerprint of the key that made the store's keyed hashes. */
  keys: string;
  /** The active policy, and the real paths of the files that it came from. */
  policy: {
    hash: string;
    files: readonly string[];
    source?: PolicySource | undefined;
    /** The start of the hash of the last policy that was applied, and of each edit since. */
    edits?: readonly string[] | undefined;
  };
  /** Rises with each restore. */
  restoredAt: number;
  /** Set while actions from before secrets were sealed are still to be gone through. */
  unsealed: true;
  /** The channels that `serve` sends through. Whichever process commits writes their notices. */
  channels: readonly Subscription[];
  /** The identity provider with which `serve` last started. */
  provider: Provider | null;
  /** Where `serve` was last reached, for links from processes that were told no address. */
  address: string;
  /** Set while the store must not be used, because its approvals are or may be live elsewhere. */
  closure: {
    why: "backup" | "incomplete" | "restoring" | "moving" | "moved" | "behind";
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

export async function writeSetting<Name extends keyof Settings>(
  queries: Queries,
  name: Name,
  value: Settings[Name],
): Promise<void> {
  await queries.all(
    `INSERT INTO settings (name, value) VALUES (?, ?) ${onConflict(settingsTable)}`,
    [name, JSON.stringify(value)],
  );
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
