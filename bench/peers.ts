import { existsSync } from "node:fs";
import type { Contender } from "./contest.ts";

interface Peers {
  cedarRound(): () => number;
  langGraphOnSqlite(file: string): Contender;
  langGraphOnPostgres(url: string): Promise<Contender>;
  dbosOnPostgres(url: string): Promise<Contender>;
}

const folder = new URL("peers/", import.meta.url);

/** Found by path, because their packages are installed apart and `tsc` must pass without them. */
export const peers: Peers | undefined = existsSync(new URL("node_modules", folder))
  ? await import(new URL("index.ts", folder).href)
  : undefined;
