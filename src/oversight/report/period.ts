import { badInput } from "../../fault.ts";
import type { Period } from "../../gate/records.ts";
import { quote } from "../../json/quote.ts";
import { parseDuration } from "../../policy/read/duration.ts";
import { readTime } from "../../policy/time.ts";

export const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 90;

export interface PeriodInput {
  since?: string | undefined;
  until?: string | undefined;
  /** Such as `2026-Q4`. */
  quarter?: string | undefined;
}

/** Dates are in UTC, and a date given as `until` is included. By default, the last 90 days. */
export function readPeriod({ since, until, quarter }: PeriodInput, now: number): Period {
  if (quarter !== undefined && (since ?? until) !== undefined) {
    throw badInput("Give either a quarter, or since and until.");
  }
  const named = quarter === undefined ? undefined : readQuarter(quarter);
  const asked = until === undefined ? Infinity : readEnd("until", until, now, DAY_MS);
  const end = Math.min(named?.until ?? asked, now + 1);
  const start =
    named?.since ??
    (since === undefined ? end - DEFAULT_DAYS * DAY_MS : readEnd("since", since, now));
  if (start >= end) throw badInput("The period must start before it ends, and before now.");
  return { since: start, until: end };
}

function readQuarter(text: string): Period {
  const forms = /^(\d{4})[-/ ]?[qt]([1-4])$|^(?:[qt]([1-4])|([1-4])[qt])[-/ ]?(\d{4})$/i;
  const parts = forms.exec(text.trim())?.slice(1) ?? [];
  const [year, number] = [4, 1].map((digits) => parts.find((part) => part?.length === digits));
  if (!year) throw badInput(`quarter: ${quote(text)} is not a quarter such as 2026-Q4.`);
  const startOf = (offset: number) => Date.UTC(Number(year), (Number(number) - 1 + offset) * 3);
  return { since: startOf(0), until: startOf(1) };
}

/** One end of a period. A bare date means `intoDay` after its midnight. */
export function readEnd(name: string, written: string, now: number, intoDay = 0): number {
  const text = written.trim();
  const time = readTime(text);
  if ("at" in time) return time.hasClock ? time.at : time.at + intoDay;
  if (time.cause) {
    throw badInput(
      `${name}: ${quote(written)} ${time.cause}. Write it as 2026-10-01T09:00Z or 2026-10-01.`,
    );
  }
  // Read as minutes, a quarter's worth of months would give an empty report with no flags.
  if (/^[\d.]+\s*m$/i.test(text)) {
    throw badInput(`${name}: ${quote(written)} could be months or minutes. Write 90d or 90min.`);
  }
  const ago = parseDuration(text);
  if (ago !== undefined) return now + 1 - ago;
  const forms = "a date (2026-10-01), a time (2026-10-01T09:00:00Z) or an age (30d)";
  throw badInput(`${name}: ${quote(written)} is not ${forms}.`);
}
