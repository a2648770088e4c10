import type { z } from "zod";
import type { listAppealsInput } from "../actions/appeal-inputs.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { Actor } from "../people/actor.ts";
import { joined, visibleTo } from "./actions.ts";
import { bodies } from "./collection.ts";
import type { Queries } from "./database.ts";
import { readPage } from "./page.ts";

const orders = {
  open: { column: "appeal_due_at", past: ">", direction: "ASC" },
  answered: { column: "appeal_answered_at", past: "<", direction: "DESC" },
};

/** Open appeals by deadline, the nearest first; answered ones by their answer, the latest first. */
export async function listAppealed(
  queries: Queries,
  actor: Actor,
  { state, limit, cursor }: z.output<typeof listAppealsInput>,
): Promise<{ items: ActionRecord[]; next: string | null }> {
  const { column, past, direction } = orders[state];
  const parts = [visibleTo(actor), { sql: `${column} IS NOT NULL`, params: [] }];
  if (cursor) {
    parts.push({ sql: `(${column}, seq) ${past} (?, ?)`, params: cursor.split("-").map(Number) });
  }
  const where = joined("AND", parts);
  const from = `FROM actions WHERE ${where.sql} ORDER BY ${column} ${direction}, seq ${direction}`;
  const page = { columns: `seq, ${column} AS at`, from, params: where.params };
  const { rows, more } = await readPage(queries, page, limit);
  const last = more ? rows.at(-1) : undefined;
  return { items: bodies(rows), next: last ? `${last.at}-${last.seq}` : null };
}
