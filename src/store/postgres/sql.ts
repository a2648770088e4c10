import pg from "pg";
import { AskfirstError, messageOf } from "../../fault.ts";
import { sha256 } from "../../grants/digest.ts";

const DISK_FULL = "53100";

/** Every BIGINT here is a count, a time or an amount that a double holds exactly. */
export const types: pg.CustomTypesConfig = {
  getTypeParser: (oid, format) =>
    oid === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(oid, format),
};

/** Replaces each `?` by what `name` gives for its position, counted from 1. */
export function numbered(sql: string, name = (position: number) => `$${position}`): string {
  let position = 0;
  return sql.replaceAll("?", () => name(++position));
}

/** A statement that each connection parses and plans once. */
export function prepared(text: string, values: unknown[] = []): pg.QueryConfig {
  return { name: sha256(text), text, values };
}

/** A `text[]` in PostgreSQL's binary form, which `pg` passes on as it is. */
export function textArray(texts: readonly string[]): Buffer {
  // Dimensions, flags, the elements' type, their number and the first one's index.
  const header = [1, 0, pg.types.builtins.TEXT, texts.length, 1];
  const size = texts.reduce((sum, text) => sum + 4 + Buffer.byteLength(text), header.length * 4);
  const array = Buffer.alloc(size);
  let end = 0;
  for (const number of header) end = array.writeInt32BE(number, end);
  for (const text of texts) {
    const length = array.write(text, end + 4);
    end = array.writeInt32BE(length, end) + length;
  }
  return array;
}

export function faultOf(cause: unknown): AskfirstError {
  if (cause instanceof AskfirstError) return cause;
  if (cause instanceof pg.DatabaseError && cause.code === DISK_FULL) {
    const message = "The store's disk is full, so nothing was stored and nothing may run.";
    return new AskfirstError("store_full", message, { cause });
  }
  const [first = cause] = cause instanceof AggregateError ? cause.errors : [];
  const message = `PostgreSQL cannot be used: ${messageOf(first)}.`;
  return new AskfirstError("store_unavailable", message, { cause });
}
