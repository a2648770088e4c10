import { AskfirstError } from "../fault.ts";
import type { Place } from "../files/data-folder.ts";
import { IN_MEMORY } from "../files/data-folder.ts";
import { openSnapshot } from "./copy-source.ts";
import type { Database, Queries, Table } from "./database.ts";
import { LOCKOUT_LOCK, type Lockout, readLockout } from "./lockout.ts";
import { openDatabase } from "./open.ts";
import { settingsTable } from "./settings.ts";

const COLUMNS = `
  SELECT tables.name AS name, group_concat(columns.name) AS columns
  FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
  WHERE tables.type = 'table' AND tables.name NOT GLOB 'sqlite_*'
  GROUP BY tables.rowid ORDER BY tables.rowid`;

/** Asks a new store, since a PostgreSQL schema may also hold another program's tables. */
export async function storeTables(): Promise<Table[]> {
  const fresh = await openDatabase(IN_MEMORY);
  try {
    const tables = await fresh.all<{ name: string; columns: string }>(COLUMNS);
    return tables.map(({ name, columns }) => ({
      name,
      key: [],
      fixed: columns.split(","),
      changing: [],
    }));
  } finally {
    await fresh.close();
  }
}

/** Merely opening a store may write to these. */
const bookkeeping = new Set([settingsTable.name, "signing_keys", "probes"]);

/** What an unfinished copy left behind was never in use, and counts as nothing. */
export async function requireEmpty(target: Queries, tables: readonly Table[]): Promise<void> {
  if ((await readLockout(target))?.why === "incomplete") return;
  for (const { name } of tables) {
    if (bookkeeping.has(name)) continue;
    if ((await target.all(`SELECT 1 AS one FROM ${name} LIMIT 1`)).length === 0) continue;
    throw new AskfirstError(
      "wrong_state",
      "The target already holds a store, and was left as it is. Give an empty database, or a data folder with no askfirst.db.",
    );
  }
}

/** Copies every row of one moment into an empty store, all or nothing, and leaves that closed. */
export async function copyStore(from: Place, target: Database, lockout: Lockout): Promise<void> {
  const tables = await storeTables();
  await target.transact(LOCKOUT_LOCK, async (tx) => {
    await requireEmpty(tx, tables);
    const snapshot = await openSnapshot(from);
    try {
      for (const table of tables) {
        await tx.script(`DELETE FROM ${table.name}`);
        for await (const page of snapshot.pages(table)) {
          await tx.put(table, page);
          // A put does not wait for its reply, and the pages would pile up in memory.
          await tx.all("SELECT 1 AS one");
        }
        if (target.dialect === "postgres") await tx.script(`ANALYZE ${table.name}`);
      }
    } finally {
      await snapshot.close();
    }
    await tx.put(settingsTable, [{ name: "closure", value: JSON.stringify(lockout) }]);
  });
}
