import type { Queries } from "./database.ts";

/** The time, beside what a machine's steady counters say. */
export interface ClockReading {
  at: number;
  /** Readings with the same name share their counters. */
  boot: string;
  /** The time less each counter. It stays the same until the clock jumps. */
  offsets: readonly number[];
  /** A smaller step is noise. */
  tolerance: number;
  /** The program brought its own clock, which passes time by jumping forward. */
  given: boolean;
}

export interface Jump {
  /** Negative if it went back. */
  by: number;
  /** False if it went back by at least that much, and nothing tells how much time has passed. */
  measured: boolean;
}

/** Time that the clock passed over, up to `at`, and that nobody lived through. */
interface Skip {
  at: number;
  by: number;
}

/** What a tenant's row remembers of the clock, as of its last commit. */
export interface ClockRecord {
  at: number;
  given?: boolean | undefined;
  /** The offsets of the latest writers, newest first. */
  boots?: [string, readonly number[]][] | undefined;
  /** Newest first. */
  skips?: Skip[] | undefined;
  /** The last jump back: the time after it, and the latest time that the clock had ever shown. */
  back?: { at: number; from: number } | undefined;
  /** A jump for which some rows are still to be dated anew: those of `step`, after that id. */
  unsettled?: (Jump & { corrects: boolean; step: number; after: string }) | undefined;
}

const MOST_BOOTS = 4;
const MOST_SKIPS = 8;
/** A jump back that is this close in size to the last jump forward is its correction. */
const CORRECTS_WITHIN_MS = 60_000;
/** More than any step back that passes for noise. */
const SURELY_AHEAD_MS = 60_000;

export function jumpSince(
  record: ClockRecord | undefined,
  reading: ClockReading,
): Jump | undefined {
  if (!record) return undefined;
  const { at, boot, offsets, tolerance, given } = reading;
  const known = record.boots?.find(([name]) => name === boot)?.[1];
  // One counter may stand still while the machine sleeps, so the one that agrees best is believed.
  const [drift = 0] = (known ?? [])
    .map((offset, index) => (offsets[index] ?? offset) - offset)
    .sort((a, b) => Math.abs(a) - Math.abs(b));
  if (at < record.at - tolerance) {
    const measured = drift < -tolerance || given || record.given === true;
    return { by: Math.min(drift, at - record.at), measured };
  }
  return given || Math.abs(drift) <= tolerance ? undefined : { by: drift, measured: true };
}

export function recordOf(before: ClockRecord | undefined, reading: ClockReading): ClockRecord {
  const { at, boot, offsets, given } = reading;
  const others = before?.boots?.filter(([name]) => name !== boot) ?? [];
  return {
    at,
    given: given || undefined,
    boots: [[boot, offsets], ...others.slice(0, MOST_BOOTS - 1)],
    skips: before?.skips,
    back: before?.back,
  };
}

/** Other writers' offsets are forgotten, or each of them would find the same jump again. */
export function recordOfJump(before: ClockRecord, reading: ClockReading, jump: Jump): ClockRecord {
  const { at } = reading;
  const skips = (before.skips ?? []).map((skip) => ({ ...skip, at: Math.min(skip.at, at) }));
  const rest = (skips[0]?.by ?? Infinity) + jump.by;
  const corrects = jump.by < 0 && Math.abs(rest) <= CORRECTS_WITHIN_MS;
  if (corrects) skips.shift();
  if (jump.by > 0) skips.unshift({ at, by: jump.by });
  const [kept, oldest] = skips.slice(MOST_SKIPS - 1);
  if (kept && oldest) skips.splice(MOST_SKIPS - 1, 2, { at: kept.at, by: kept.by + oldest.by });
  const unsettled = { ...jump, corrects, step: 0, after: "" };
  const from = Math.max(before.at, before.back?.from ?? 0);
  const back = jump.by < 0 ? { at, from } : before.back;
  return { ...recordOf(undefined, reading), skips, back, unsettled };
}

/** What the clock said when `span` of real time had yet to pass. */
export function timeBefore(record: ClockRecord | undefined, now: number, span: number): number {
  let time = now - span;
  for (const { at, by } of record?.skips ?? []) if (time < at) time -= by;
  return time;
}

/** A budget's window, by the dates that its charges bear. */
export interface Window {
  since: number;
  /** Dates that are yet to come, though what bears them is older than the window. */
  ahead?: { after: number; until: number } | undefined;
}

/**
 * Charges keep their dates after a jump back, since the clock may have been right before it. But
 * all that are dated ahead were made before the jump, so they leave the window when the jump does.
 */
export function windowOf(record: ClockRecord | undefined, now: number, span: number): Window {
  const since = timeBefore(record, now, span);
  const back = record?.back;
  const after = now + SURELY_AHEAD_MS;
  if (!back || back.at > since || back.from <= after) return { since };
  return { since, ahead: { after, until: back.from } };
}

export async function readClock(queries: Queries, tenant: string) {
  const [row] = await queries.all("SELECT clock FROM tenants WHERE tenant = ?", [tenant]);
  return parseClock(row?.clock);
}

export function parseClock(text: unknown): ClockRecord | undefined {
  return typeof text === "string" ? JSON.parse(text) : undefined;
}

/** By tenant. */
export async function readClocks(queries: Queries): Promise<Map<string, ClockRecord | undefined>> {
  const rows = await queries.all("SELECT tenant, clock FROM tenants");
  return new Map(rows.map(({ tenant, clock }) => [String(tenant), parseClock(clock)]));
}
