import { waitMs } from "../client/wait.ts";
import { badInput } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { readTime } from "../policy/time.ts";

export interface FakeClock {
  /** Epoch milliseconds. Pass it to `openGate` as `now`. */
  now(): number;
  /** Moves on by a number of seconds, or by a duration such as `4h`. */
  advance(by: number | string): void;
}

/** A clock that moves only when it is told to. It starts at the present unless given a time. */
export function fakeClock(start: Date | string | number = Date.now()): FakeClock {
  let now = typeof start === "string" ? timeIn(start) : new Date(start).getTime();
  return {
    now: () => now,
    advance(by) {
      now += Math.round(waitMs(by));
    },
  };
}

function timeIn(text: string): number {
  const time = readTime(text);
  if ("at" in time) return time.at;
  throw badInput(`${quote(text)} ${time.cause ?? "is not a time"}. Write 2026-01-31T14:05:00Z.`);
}
