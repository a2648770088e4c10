import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  linkSync,
  openSync,
  readSync,
  rmSync,
  statfsSync,
  statSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { AskfirstError, messageOf } from "../fault.ts";
import { syncFolder } from "../files/durable.ts";
import { randomToken } from "../grants/random.ts";
import { schemaScript } from "./migrate.ts";

/** A commit logs a whole page of each table and index that it touches, a dozen for one call. */
export const PAGE_SIZE = "PRAGMA page_size = 2048";

const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** SQLite never writes the page at this offset, which it uses for locks. */
const LOCK_OFFSET = 2 ** 30;
const LEAST_FREE_BYTES = 1024 * 1024;

export function damaged(file: string, how: string): AskfirstError {
  const message = `The store ${resolve(file)} is damaged: ${how}. Move it and its -wal and -shm files away, and run "askfirst restore" with a backup.`;
  return new AskfirstError("store_unavailable", message);
}

/**
 * The file appears with its tables or not at all, so one that has none was damaged. It is private,
 * and SQLite gives its side files the same mode. An existing file is never opened here, since
 * closing it would drop the locks that another connection in this process holds on it.
 */
export function createIfMissing(file: string): void {
  if (existsSync(file)) {
    // Before SQLite sees it, which would delete the write-ahead log of an empty file.
    if (statSync(file).size === 0) throw damaged(file, "it is empty");
    return;
  }
  const draft = `${file}.draft-${randomToken()}`;
  try {
    writeSchema(draft);
    linkSync(draft, file);
    syncFolder(dirname(file));
  } catch (cause) {
    if (existsSync(file)) return;
    const message = `Cannot open the store ${file}: ${messageOf(cause)}.`;
    throw new AskfirstError("store_unavailable", message, { cause });
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}

function writeSchema(draft: string): void {
  const descriptor = openSync(draft, "wx", 0o600);
  try {
    const connection = new DatabaseSync(draft);
    try {
      connection.exec(`${PAGE_SIZE}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        BEGIN; ${schemaScript("sqlite")}; COMMIT`);
    } finally {
      connection.close();
    }
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * SQLite reads what was cut off a file as zeros. Each page must be whole in the file or be in the
 * write-ahead log. Call it inside a read transaction, which keeps that log from starting afresh.
 */
export function requireEveryPage(file: string, pages: number, pageSize: number): void {
  const pagesInFile = () => Math.floor(statSync(file).size / pageSize);
  const missing = new Set<number>();
  for (let page = pagesInFile() + 1; page <= pages; page++) missing.add(page);
  missing.delete(LOCK_OFFSET / pageSize + 1);
  if (missing.size > 0) strikeLogged(`${file}-wal`, missing, pageSize);
  const last = pagesInFile();
  for (const page of missing) if (page > last) throw damaged(file, "it was cut short");
}

function strikeLogged(log: string, missing: Set<number>, pageSize: number): void {
  if (!existsSync(log)) return;
  const descriptor = openSync(log, "r");
  try {
    const frame = FRAME_HEADER_BYTES + pageSize;
    const { size } = fstatSync(descriptor);
    const page = Buffer.alloc(4);
    for (let at = LOG_HEADER_BYTES; at + frame <= size && missing.size > 0; at += frame) {
      readSync(descriptor, page, 0, page.length, at);
      missing.delete(page.readUInt32BE());
    }
  } finally {
    closeSync(descriptor);
  }
}

export function requireRoom(file: string): void {
  const { blocks, bsize, bavail, bfree } = statfsSync(dirname(file));
  // Root may use the blocks that are kept back. Some file systems count none at all.
  const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  if (blocks === 0 || free >= LEAST_FREE_BYTES) return;
  throw new AskfirstError("store_full", `The disk that holds ${resolve(file)} is full.`);
}
