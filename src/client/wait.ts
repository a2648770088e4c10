import { AskfirstError } from "../fault.ts";
import { parseDuration } from "../policy/read/duration.ts";

/** A wait in milliseconds, from seconds or from text such as `30s`. */
export function waitMs(wait: number | string | undefined, name = "wait"): number {
  const seconds = Number(wait ?? 0);
  const ms = Number.isNaN(seconds) ? parseDuration(String(wait)) : seconds * 1000;
  if (ms === undefined || ms < 0) {
    throw new AskfirstError("invalid_request", `${name}: give seconds, or a duration such as 30s`);
  }
  return ms;
}

/** The same for a timer, which would fire at once if it were given more than about 24 days. */
export function timerMs(wait: number | string, name: string): number {
  return Math.min(waitMs(wait, name), 2 ** 30);
}
