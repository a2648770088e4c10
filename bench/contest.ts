import { fork } from "node:child_process";
import { once } from "node:events";
import { kill, type Store } from "./serve.ts";

/** Asks, approves, runs the effect and records its end. Throws if any of that did not happen. */
export type Contender = (id: string) => Promise<void>;

export type Name = "askfirst" | "LangGraph" | "DBOS";

const ROUNDS = 7;

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

/**
 * Each contender's median rate. They take turns, after one round to warm up, so that a change in
 * the machine's mood falls on all of them. Each has its own process, so that none pays for
 * another's garbage or promise hooks.
 */
export async function contest(
  names: readonly Name[],
  store: Store,
  inFlight: number,
): Promise<number[]> {
  const lanes = names.map((name) => {
    const args = [name, JSON.stringify(store), String(inFlight)];
    const child = fork(new URL("contender.ts", import.meta.url), args);
    const ended = once(child, "exit").then(() => Promise.reject(new Error(`${name} failed.`)));
    const reply = async () => Number((await Promise.race([once(child, "message"), ended]))[0]);
    return { child, reply, ready: reply(), rates: [] as number[] };
  });
  try {
    await Promise.all(lanes.map(({ ready }) => ready));
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { child, reply, rates } of lanes) {
        child.send("round");
        const rate = await reply();
        if (round > 0) rates.push(rate);
      }
    }
    return lanes.map(({ rates }) => quantile(rates, 0.5));
  } finally {
    await Promise.all(lanes.map(({ child }) => kill(child)));
  }
}
