import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { AskfirstError } from "../fault.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrate.ts";

export const IN_MEMORY = ":memory:";

export function sqliteFile(data: string): string {
  return join(data, "askfirst.db");
}

/** Opens PostgreSQL, or else the SQLite file in the data directory, and brings it up to date. */
export async function openDatabase(data: string, url?: string): Promise<Database> {
  const database = await (url === undefined ? openFile(data) : openUrl(url));
  try {
    await migrate(database);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function openUrl(url: string): Promise<Database> {
  // The URL may hold a password, so no message repeats it.
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new AskfirstError("invalid_request", "database: give a URL that starts with postgres://");
  }
  const { openPostgres } = await import("./postgres/database.ts");
  return openPostgres(url);
}

async function openFile(data: string): Promise<Database> {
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
