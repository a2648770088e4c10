import { AskfirstError } from "../fault.ts";
import { parseDuration } from "../policy/duration.ts";

/** A wait in milliseconds, from seconds or from text such as `30s`. */
export function waitMs(wait: number | string | undefined): number {
  const seconds = Number(wait ?? 0);
  const ms = Number.isNaN(seconds) ? parseDuration(String(wait)) : seconds * 1000;
  if (ms === undefined || ms < 0) {
    throw new AskfirstError("invalid_request", "wait: give seconds, or a duration such as 30s");
  }
  return ms;
}
