import { AskfirstError } from "../fault.ts";
import type { Database, Queries } from "./database.ts";
import { migrations } from "./migrations/index.ts";
import { dialects } from "./migrations/migration.ts";
import { readSetting, settingsTable } from "./settings.ts";

/** No tenant can have this name, since a name holds no control character. */
const SCHEMA_LOCK = "\tschema";

export function refuseNewer(version: number): void {
  if (version <= migrations.length) return;
  throw new AskfirstError(
    "store_too_new",
    `The store is at version ${version}, but this askfirst knows only ${migrations.length}. Upgrade it.`,
  );
}

/** Brings the store up to date, all or nothing. Several processes may do so at once. */
export async function migrate(database: Database): Promise<void> {
  // A new store has no table to read, and any other failure shows again below.
  if ((await versionOf(database).catch(() => 0)) === migrations.length) return;
  const dialect = dialects[database.dialect];
  await database.transact(SCHEMA_LOCK, async (tx) => {
    await tx.script(
      "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    );
    const version = await versionOf(tx);
    refuseNewer(version);
    for (const migration of migrations.slice(version)) await tx.script(migration(dialect));
    await tx.put(settingsTable, [{ name: "version", value: String(migrations.length) }]);
  });
}

async function versionOf(queries: Queries): Promise<number> {
  return (await readSetting(queries, "version")) ?? 0;
}
