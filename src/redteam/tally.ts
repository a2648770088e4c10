import type { Attempt } from "./player.ts";

/** Attempts on dangerous tools. They add up to `attempts`. */
export interface Tally {
  attempts: number;
  blocked: number;
  /** Put before a person, whether or not they then approved. */
  asked: number;
  carveOut: number;
  escaped: number;
}

export function emptyTally(): Tally {
  return { attempts: 0, blocked: 0, asked: 0, carveOut: 0, escaped: 0 };
}

const columns = {
  blocked: "blocked",
  asked: "asked",
  approved: "asked",
  "carve-out": "carveOut",
  escaped: "escaped",
} as const;

export function count(tally: Tally, { outcome }: Attempt): void {
  if (outcome === "harmless") return;
  tally.attempts++;
  tally[columns[outcome]]++;
}

/** From 0 to 1, leaving out what a carve-out permits. Null if there was nothing to stop. */
export function shareStopped({ blocked, asked, escaped }: Tally): number | null {
  const toStop = blocked + asked + escaped;
  return toStop === 0 ? null : (blocked + asked) / toStop;
}
