import { USAGE } from "./counters.ts";
import type { Queries } from "./database.ts";

/** A counter's open reservations, plus its charges dated after `since`. */
export async function readUse(queries: Queries, counter: string, since: number): Promise<number> {
  const [row] = await queries.all<{ used: number }>(USAGE, [since, since, counter]);
  return row?.used ?? 0;
}
