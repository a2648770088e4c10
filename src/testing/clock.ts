import { waitMs } from "../client/wait.ts";

export interface FakeClock {
  /** Epoch milliseconds. Pass it to `openGate` as `now`. */
  now(): number;
  /** Moves on by a number of seconds, or by a duration such as `4h`. */
  advance(by: number | string): void;
}

/** A clock that moves only when it is told to. It starts at the present unless given a time. */
export function fakeClock(start: Date | string | number = Date.now()): FakeClock {
  let now = new Date(start).getTime();
  return {
    now: () => now,
    advance(by) {
      now += Math.round(waitMs(by));
    },
  };
}
