import { setImmediate as nextTurn } from "node:timers/promises";
import type { ActionRecord } from "../actions/record.ts";
import { MAX_VALUES } from "../json/limits.ts";
import type { Queries, Row, Value } from "./database.ts";

export const PAGE_ROWS = 200;

/** One call may hold 4 MiB, so a count of rows alone would let a page fill the process's memory. */
export const PAGE_BYTES = 8 * 1024 * 1024;

/** A full page of rows this small needs no measuring. */
const SMALL = Math.floor(PAGE_BYTES / PAGE_ROWS);

/** A query in order, of rows that have one column of any size. */
export interface PageQuery {
  /** The other columns. */
  columns: string;
  large?: "body" | "payload";
  /** Where this is false, the large column comes back null. Its parameters go first. */
  onlyIf?: string;
  /** From FROM to the end of ORDER BY. */
  from: string;
  params: readonly Value[];
}

export interface Page<Found> {
  /** At least one, unless there are no more. */
  rows: Found[];
  more: boolean;
}

/** Up to `limit` rows, ending early with the one that takes the page past its bytes or values. */
export async function readPage<Found = Row>(
  queries: Queries,
  { columns, large = "body", onlyIf = "1 = 1", from, params }: PageQuery,
  limit = PAGE_ROWS,
): Promise<Page<Found>> {
  const read = (when: string, count: number) =>
    queries.all<Found & { bytes: number | null }>(
      `SELECT ${columns}, octet_length(${large}) AS bytes,
         CASE WHEN ${when} THEN ${large} END AS ${large} ${from} LIMIT ?`,
      [...params, count + 1],
    );

  let count = limit;
  let rows = await read(`octet_length(${large}) <= ${SMALL} AND (${onlyIf})`, count);
  if (rows.some(({ bytes }) => (bytes ?? 0) > SMALL)) {
    let room = PAGE_BYTES;
    for (count = 0; count < limit && room > 0; count++) room -= rows[count]?.bytes ?? 0;
    rows = await read(onlyIf, count);
  }
  count = withinValues(rows.slice(0, count).map((row) => Reflect.get(row, large)));
  return { rows: rows.slice(0, count), more: rows.length > count };
}

/** How many of these JSON texts make a page. Their commas stand in for their values. */
function withinValues(texts: readonly unknown[]): number {
  let room = MAX_VALUES;
  for (const [index, text] of texts.entries()) {
    if (typeof text !== "string") continue;
    for (let at = text.indexOf(","); at >= 0 && room > 0; at = text.indexOf(",", at + 1)) room--;
    if (room === 0) return index + 1;
  }
  return texts.length;
}

/** The first `most` rows, a page in memory at a time. `after` gives the query that follows a row. */
export async function* walk<Found = Row>(
  queries: Queries,
  after: (last: Found | undefined) => PageQuery,
  most = Infinity,
): AsyncGenerator<Found> {
  // SQLite answers at once, so without the pause a long walk would hold up a server's other work.
  for (let last: Found | undefined, left = most; ; await nextTurn()) {
    const { rows, more } = await readPage<Found>(queries, after(last), Math.min(left, PAGE_ROWS));
    yield* rows;
    left -= rows.length;
    if (!more || left === 0) return;
    last = rows.at(-1);
  }
}

/** The same for actions, without those whose body was not wanted. */
export async function* walkActions(
  queries: Queries,
  after: (last: Row | undefined) => PageQuery,
  most = Infinity,
): AsyncGenerator<ActionRecord> {
  for await (const { body } of walk(queries, after, most)) {
    if (body !== null) yield JSON.parse(String(body));
  }
}
