import { fork } from "node:child_process";
import { once } from "node:events";
import { kill, type Store } from "./serve.ts";

/** Asks, approves, runs the effect and records its end. Throws if any of that did not happen. */
export type Contender = (id: string) => Promise<void>;

export type Name = "askfirst" | "LangGraph" | "DBOS";

export interface Entrant {
  name: Name;
  store: Omit<Store, "policy">;
  inFlight: number;
  /** The next two are for askfirst. Default: the cycle, in this checkout. */
  work?: "cycle" | "read";
  dist?: string;
}

export interface Round {
  perSecond: number;
  /** For each piece of work, in the contender's own process. */
  cpuMs: number;
}

const WARM_UP_MS = 2000;

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

/**
 * Each entrant's rounds. They take turns, after one round to warm up, so that a change in the
 * machine's mood falls on all of them. Each has its own process, so that none pays for another's
 * garbage or promise hooks.
 */
export async function contest(
  entrants: readonly Entrant[],
  length: { rounds: number; ms: number },
): Promise<Round[][]> {
  const lanes = entrants.map((entrant) => {
    const child = fork(new URL("contender.ts", import.meta.url), [JSON.stringify(entrant)]);
    const failure = new Error(`${entrant.name} failed.`);
    const ended = once(child, "exit").then(() => Promise.reject(failure));
    const reply = async (): Promise<Round> =>
      (await Promise.race([once(child, "message"), ended]))[0];
    return { child, reply, ready: reply(), rounds: [] as Round[] };
  });
  try {
    await Promise.all(lanes.map(({ ready }) => ready));
    for (let turn = 0; turn <= length.rounds; turn++) {
      for (const { child, reply, rounds } of lanes) {
        child.send(turn === 0 ? WARM_UP_MS : length.ms);
        const round = await reply();
        if (turn > 0) rounds.push(round);
      }
    }
    return lanes.map(({ rounds }) => rounds);
  } finally {
    await Promise.all(lanes.map(({ child }) => kill(child)));
  }
}
