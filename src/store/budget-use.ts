import type { Window } from "./clock.ts";
import { CHARGED_BETWEEN, USAGE } from "./counters.ts";
import type { Queries } from "./database.ts";

/** A counter's open reservations, plus its charges in the window. */
export async function readUse(
  queries: Queries,
  counter: string,
  { since, ahead }: Window,
): Promise<number> {
  const sum = async (sql: string, params: readonly (string | number)[]) =>
    (await queries.all<{ used: number }>(sql, params))[0]?.used ?? 0;
  const total = await sum(USAGE, [since, since, counter]);
  return ahead ? total - (await sum(CHARGED_BETWEEN, [counter, ahead.after, ahead.until])) : total;
}
