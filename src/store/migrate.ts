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

const SETTINGS = "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)";

/** All that makes an empty store of this version. */
export function schemaScript(dialect: Database["dialect"]): string {
  const version = `INSERT INTO settings (name, value) VALUES ('version', '${migrations.length}')`;
  return [SETTINGS, ...migrations.map((each) => each(dialects[dialect])), version].join(";\n");
}

/** Brings the store up to date, all or nothing. Several processes may do so at once. */
export async function migrate(database: Database): Promise<void> {
  // A new store has no table to read, and any other failure shows again below.
  if ((await versionOf(database).catch(() => 0)) === migrations.length) return;
  const dialect = dialects[database.dialect];
  await database.transact(SCHEMA_LOCK, async (tx) => {
    await tx.script(SETTINGS);
    const version = await versionOf(tx);
    refuseNewer(version);
    for (const migration of migrations.slice(version)) await tx.script(migration(dialect));
    await tx.put(settingsTable, [{ name: "version", value: String(migrations.length) }]);
  });
}

async function versionOf(queries: Queries): Promise<number> {
  return (await readSetting(queries, "version")) ?? 0;
}
