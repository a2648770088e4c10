import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "./database.ts";
import { migrate } from "./migrate.ts";

export const IN_MEMORY = ":memory:";

export function sqliteFile(data: string): string {
  return join(data, "askfirst.db");
}

/** Opens the SQLite file in the data directory, which must exist, and brings it up to date. */
export async function openDatabase(data: string, _url?: string): Promise<Database> {
  const database = await connect(data);
  try {
    await migrate(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function connect(data: string): Promise<Database> {
  const { openSqlite } = await import("./sqlite.ts");
  if (data === IN_MEMORY) return openSqlite(IN_MEMORY);
  createPrivately(sqliteFile(data));
  return openSqlite(sqliteFile(data));
}

/**
 * SQLite gives its side files the main file's mode. An existing file is never opened here, since
 * closing it would drop the locks that another connection in this process holds on it.
 */
function createPrivately(file: string): void {
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch {
    // It exists, or SQLite is about to say why it cannot.
  }
}
