import pg from "pg";
import { AskfirstError, messageOf } from "../../fault.ts";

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
