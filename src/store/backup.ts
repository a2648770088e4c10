import { existsSync } from "node:fs";
import { chmod, copyFile, mkdtemp, open, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { AskfirstError, messageOf } from "../fault.ts";
import type { Place } from "../files/data-folder.ts";
import { sqliteFile } from "../files/data-folder.ts";
import { copyStore } from "./copy.ts";
import type { Database, Queries } from "./database.ts";
import { type Lockout, readLockout } from "./lockout.ts";
import { migrate } from "./migrate.ts";
import { openDatabase } from "./open.ts";
import { openSqlite } from "./sqlite.ts";

const ABANDONED_AFTER_MS = 86_400_000;

/**
 * A backup of either database is one SQLite file, closed so that it cannot be run as a store. It
 * appears whole or not at all. `inspect` sees it just before.
 */
export async function writeBackup<Result>(
  from: Place,
  file: string,
  lockout: Lockout,
  inspect: (copy: Database) => Promise<Result>,
): Promise<Result> {
  if (existsSync(file)) {
    throw new AskfirstError("invalid_request", `${file} exists already. Give a new name.`);
  }
  const cannotWrite = failure(`Cannot write ${file}`);
  await dropAbandoned(dirname(file));
  const folder = await mkdtemp(`${file}.partial-`).catch(cannotWrite);
  try {
    const copy = await openDatabase(folder);
    const result = await copyStore(from, copy, lockout)
      .then(() => foldLog(copy))
      .then(() => inspect(copy))
      .finally(() => copy.close());
    await publish(sqliteFile(folder), file).catch(cannotWrite);
    return result;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A backup or restore that was killed leaves a copy of the store, which no erasure reaches. */
async function dropAbandoned(parent: string): Promise<void> {
  // Whatever cannot be listed or deleted is no reason to go without a backup.
  for (const name of await readdir(parent).catch(() => [])) {
    if (!/\.partial-[A-Za-z\d]{6}$/.test(name)) continue;
    const folder = join(parent, name);
    const copy = await stat(sqliteFile(folder)).catch(() => undefined);
    if (!copy || Date.now() - copy.mtimeMs < ABANDONED_AFTER_MS) continue;
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

/** Closing a connection may leave its last writes in a side file. */
async function foldLog(copy: Database): Promise<void> {
  const [mode] = await copy.all("PRAGMA journal_mode = DELETE");
  if (mode?.journal_mode !== "delete") throw new Error("The backup's file is still in use.");
}

async function publish(draft: string, file: string): Promise<void> {
  // A rename alone would replace a file that has appeared meanwhile.
  await (await open(file, "wx", 0o600)).close();
  await rename(draft, file);
  // Windows cannot open a folder to sync it.
  if (process.platform === "win32") return;
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
}

export interface OpenedBackup {
  place: Place;
  database: Database;
  lockout: Lockout;
}

/** Works on a copy in `scratch`, brought up to this version. The file itself never changes. */
export async function withBackup<Result>(
  file: string,
  scratch: string,
  work: (backup: OpenedBackup) => Promise<Result>,
): Promise<Result> {
  await dropAbandoned(scratch);
  const data = await mkdtemp(join(scratch, "restore.partial-"));
  let database: Database | undefined;
  try {
    await copyFile(file, sqliteFile(data)).catch(failure(`Cannot copy ${file}`));
    await chmod(sqliteFile(data), 0o600);
    const notABackup = failure(`${file} is damaged, or was not made by "askfirst backup"`);
    database = await openSqlite(sqliteFile(data)).catch(notABackup);
    const lockout = await lockoutOfBackup(database).catch(notABackup);
    await migrate(database);
    return await work({ place: { data }, database, lockout });
  } finally {
    await database?.close();
    await rm(data, { recursive: true, force: true });
  }
}

async function lockoutOfBackup(database: Queries): Promise<Lockout> {
  const lockout = await readLockout(database);
  if (lockout?.why !== "backup") {
    throw new Error('for a store that was put back by other means, use "restore --in-place"');
  }
  // Unlike the quick check, this finds an index that has lost rows, which the copy could follow.
  const [check] = await database.all("PRAGMA integrity_check(1)");
  if (check?.integrity_check !== "ok") throw new Error(String(check?.integrity_check));
  return lockout;
}

function failure(what: string): (cause: unknown) => never {
  return (cause) => {
    const why = messageOf(cause instanceof AskfirstError ? (cause.cause ?? cause) : cause);
    throw new AskfirstError("invalid_request", `${what}: ${why}.`, { cause });
  };
}

/** The ids of a tenant's actions in one state, a page at a time. */
export async function* idsInState(
  queries: Queries,
  tenant: string,
  state: string,
): AsyncGenerator<string[]> {
  const sql = `SELECT id, seq FROM actions WHERE tenant = ? AND state = ? AND seq > ?
    ORDER BY seq LIMIT 200`;
  for (let last: number | undefined = 0; last !== undefined; ) {
    const page: { id: string; seq: number }[] = await queries.all(sql, [tenant, state, last]);
    yield page.map(({ id }) => id);
    last = page.at(-1)?.seq;
  }
}

/** The ids of a tenant's keys, tokens, sessions and links, a page at a time. */
export async function* idsOfCredentials(
  queries: Queries,
  tenant: string,
): AsyncGenerator<string[]> {
  const sql = "SELECT id FROM credentials WHERE tenant = ? AND id > ? ORDER BY id LIMIT 200";
  for (let last: string | undefined = ""; last !== undefined; ) {
    const page: { id: string }[] = await queries.all(sql, [tenant, last]);
    yield page.map(({ id }) => id);
    last = page.at(-1)?.id;
  }
}
