import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { median } from "./contest.ts";

/** An allowed call beside the least that it could cost. The times are medians. */
export interface OverFloor {
  ms: number;
  floorMs: number;
  /** The floor's part that is not the two commits: carrying the call there and back. */
  carryMs: number;
}

const WARM_UP = 1000;
const CALLS = 1500;

/** Two synced commits of one small row each, as SQLite makes them with nothing else to do. */
function openCommits(folder: string) {
  const connection = new DatabaseSync(join(folder, "floor.db"));
  connection.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
    CREATE TABLE log (entry TEXT)`);
  const insert = connection.prepare("INSERT INTO log VALUES (?)");
  return {
    commitTwice() {
      insert.run("claimed");
      insert.run("reported");
    },
    close: () => connection.close(),
  };
}

/**
 * Times `call`, and its floor: the two commits, plus `carry` if the gate is in another process.
 * They take turns call by call, so that a busy machine weighs on each alike.
 */
export async function overFloor(
  folder: string,
  call: (key: string) => Promise<unknown>,
  carry?: () => Promise<unknown>,
): Promise<OverFloor> {
  const { commitTwice, close } = openCommits(folder);
  const parts = [call, commitTwice, ...(carry ? [carry] : [])];
  const [ms = 0, commitsMs = 0, carryMs = 0] = await inTurns(parts).finally(close);
  return { ms, floorMs: commitsMs + carryMs, carryMs };
}

/** The median time of each part. */
export async function inTurns(parts: ((key: string) => unknown)[]): Promise<number[]> {
  const times = parts.map((): number[] => []);
  for (let turn = 0; turn < WARM_UP + CALLS; turn++) {
    for (const [index, part] of parts.entries()) {
      const start = performance.now();
      await part(`c${turn}`);
      if (turn >= WARM_UP) times[index]?.push(performance.now() - start);
    }
  }
  return times.map(median);
}
