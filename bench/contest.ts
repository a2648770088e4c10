/** One system under test, open and ready. */
export interface Contender {
  name: string;
  /** Asks, approves, runs the effect and records its end. Throws if any of that did not happen. */
  cycle(id: string): Promise<void>;
  close(): Promise<void>;
}

const ROUNDS = 5;
const ROUND_MS = 2000;

let serial = 0;

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export async function cyclesPerSecond(
  contender: Contender,
  inFlight: number,
  ms = ROUND_MS,
): Promise<number> {
  const start = performance.now();
  let done = 0;
  const lane = async () => {
    for (; performance.now() - start < ms; done++) await contender.cycle(`c${serial++}`);
  };
  await Promise.all(Array.from({ length: inFlight }, lane));
  return (done * 1000) / (performance.now() - start);
}

/**
 * Each contender's median rate. They take turns, after one round to warm up, so that a change in
 * the machine's mood falls on all of them.
 */
export async function contest(
  contenders: readonly Contender[],
  inFlight: number,
): Promise<number[]> {
  const rates = contenders.map((): number[] => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) {
      const rate = await cyclesPerSecond(contender, inFlight);
      if (round > 0) rates[index]?.push(rate);
    }
  }
  return rates.map((measured) => quantile(measured, 0.5));
}
