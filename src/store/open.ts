import { AskfirstError } from "../fault.ts";
import { IN_MEMORY, sqliteFile } from "../files/data-folder.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrate.ts";

/**
 * Opens PostgreSQL, or else the SQLite file in the data directory, and brings it up to date.
 * `inspect` may refuse it before that.
 */
export async function openDatabase(
  data: string,
  url?: string,
  inspect?: (database: Database) => Promise<void>,
): Promise<Database> {
  const database = await (url === undefined ? openFile(data) : openUrl(url));
  try {
    await inspect?.(database);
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
  const [{ openSqlite }, { createIfMissing, damaged }] = await Promise.all([
    import("./sqlite.ts"),
    import("./sqlite-file.ts"),
  ]);
  if (data === IN_MEMORY) return openSqlite(IN_MEMORY);
  const file = sqliteFile(data);
  createIfMissing(file);
  const database = await openSqlite(file);
  try {
    const tables = await database.all("SELECT name FROM sqlite_schema LIMIT 1");
    if (tables.length === 0) throw damaged(file, "it has lost its tables");
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
