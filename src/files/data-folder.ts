import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { AskfirstError, messageOf } from "../fault.ts";

export const IN_MEMORY = ":memory:";

export function sqliteFile(data: string): string {
  return join(data, "askfirst.db");
}

/** Where a store is: PostgreSQL if there is a URL, or else the SQLite file in the folder. */
export interface Place {
  data: string;
  database?: string | undefined;
}

export function hasStore({ data, database }: Place): boolean {
  return database !== undefined || existsSync(sqliteFile(data));
}

/** The folder will hold private keys. One that exists already may hold files that belong in Git. */
export function makeDataFolder(data: string): void {
  if (data === IN_MEMORY || existsSync(data)) return;
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    writeFileSync(join(data, ".gitignore"), "*\n", { flush: true });
  } catch (cause) {
    const message = `Cannot make the data folder: ${messageOf(cause)}.`;
    throw new AskfirstError("store_unavailable", message, { cause });
  }
}

const MARKER = "uses-postgres";

/** Leaves word of where the store is. A folder that cannot be written can get no second store. */
export async function markAsPostgres(data: string): Promise<void> {
  if (data === IN_MEMORY) return;
  const text = "These keys belong to a PostgreSQL store, so no SQLite store is made beside them.\n";
  await writeFile(join(data, MARKER), text, { flag: "wx" }).catch(() => {});
}

/** A forgotten `--database` must not start an empty store, with no holds, under the same keys. */
export function refuseIfPostgres(data: string): void {
  const marker = join(data, MARKER);
  if (!existsSync(marker)) return;
  throw new AskfirstError(
    "store_unavailable",
    `This folder's store is in PostgreSQL. Name it with --database or ASKFIRST_DATABASE_URL, or delete ${resolve(marker)} to start an empty one here.`,
  );
}
