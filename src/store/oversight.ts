import { setImmediate as nextTurn } from "node:timers/promises";
import type { ActionRecord } from "../actions/record.ts";
import type { Person } from "../people/person.ts";
import { oneOf } from "./actions.ts";
import { readHead } from "./audit-log.ts";
import { bodies } from "./collection.ts";
import type { Queries } from "./database.ts";

/** From `since` up to, and not including, `until`. Epoch milliseconds. */
export interface Period {
  since: number;
  until: number;
}

/** The audit entries numbered above `after`, up to `last`. Actions are numbered with them. */
export interface Stretch {
  tenant: string;
  after: number;
  last: number;
}

const PAGE = 200;
const ENTRIES_PER_STEP = 5000;

/** Bisects the log, whose entries are in order of time, so that no scan starts at the beginning. */
export async function findStretch(queries: Queries, tenant: string, period: Period) {
  const head = (await readHead(queries, tenant)).seq;
  const lastBefore = async (time: number): Promise<number> => {
    const sql = "SELECT at FROM audit WHERE tenant = ? AND seq = ?";
    let [low, high] = [0, head];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      const [entry] = await queries.all<{ at: number }>(sql, [tenant, middle]);
      if ((entry?.at ?? 0) < time) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  const [after, last] = [await lastBefore(period.since), await lastBefore(period.until)];
  return { tenant, after, last } satisfies Stretch;
}

/**
 * Most calls were simply allowed, and their tool says all there is. The patterns only choose whose
 * body to read: arguments can imitate them, but cannot hide them.
 */
const CALLS = `
  SELECT seq, tool, CASE WHEN state = 'blocked' OR body LIKE '%"askedAt":%'
    OR body LIKE '%"irreversible":true%' THEN body END AS body
  FROM actions WHERE tenant = ? AND seq > ? AND seq <= ? AND drill IS NULL
  ORDER BY seq LIMIT ${PAGE}`;

/** The real calls that were proposed in the stretch. One without a record ran unattended. */
export async function* readCallPages(
  queries: Queries,
  { tenant, after, last }: Stretch,
): AsyncGenerator<{ tool: string; record: ActionRecord | undefined }[]> {
  for (let from = after; from < last; await nextTurn()) {
    type Found = { seq: number; tool: string; body: string | null };
    const page = await queries.all<Found>(CALLS, [tenant, from, last]);
    yield page.map(({ tool, body }) => ({ tool, record: body ? JSON.parse(body) : undefined }));
    from = page.length < PAGE ? last : (page.at(-1)?.seq ?? last);
  }
}

/** A person's decision on an ask, or an expiry, from the part of the log that is never erased. */
export interface Ruling {
  at: number;
  event: `action.${"voted" | "approved" | "handled" | "edited" | "rejected" | "expired"}`;
  actor: string;
  record: ActionRecord;
}

const RULINGS = `
  SELECT at, event, actor, action FROM audit WHERE tenant = ? AND seq > ? AND seq <= ?
    AND (event = 'action.expired' OR (substr(actor, 1, 4) = 'per_' AND event IN
      ('action.voted', 'action.approved', 'action.handled', 'action.edited', 'action.rejected')))
  ORDER BY seq`;

/** The rulings on real actions, in the order in which they were made. */
export async function* readRulings(
  queries: Queries,
  { tenant, after, last }: Stretch,
): AsyncGenerator<Ruling> {
  for (let from = after; from < last; from += ENTRIES_PER_STEP) {
    const to = Math.min(from + ENTRIES_PER_STEP, last);
    type Found = Omit<Ruling, "record"> & { action: string };
    const entries = await queries.all<Found>(RULINGS, [tenant, from, to]);
    for (let start = 0; start < entries.length; start += PAGE) {
      const page = entries.slice(start, start + PAGE);
      const ids = oneOf("id", [...new Set(page.map(({ action }) => action))]);
      const rows = await queries.all(`SELECT body FROM actions WHERE ${ids.sql}`, ids.params);
      const records = new Map(bodies<ActionRecord>(rows).map((record) => [record.id, record]));
      for (const { at, event, actor, action } of page) {
        const record = records.get(action);
        if (record && !record.drill) yield { at, event, actor, record };
      }
      await nextTurn();
    }
    await nextTurn();
  }
}

const STOPS = `
  SELECT action FROM audit WHERE tenant = ? AND seq > ? AND seq <= ? AND action IS NOT NULL
    AND (event = 'freeze.placed' OR (event = 'action.cancelled' AND substr(actor, 1, 4) = 'per_'))`;

/** The ids of the actions that a person ever cancelled, or on which anyone pressed Stop. */
export async function readStopped(queries: Queries, tenants: readonly string[]) {
  const ids = new Set<string>();
  for (const tenant of tenants) {
    const last = (await readHead(queries, tenant)).seq;
    for (let from = 0; from < last; from += ENTRIES_PER_STEP) {
      const step = [tenant, from, from + ENTRIES_PER_STEP];
      for (const { action } of await queries.all<{ action: string }>(STOPS, step)) ids.add(action);
    }
  }
  return ids;
}

/** The actions that were marked as incidents in the period, the latest mark first. */
export async function* readIncidents(
  queries: Queries,
  tenant: string,
  { since, until }: Period,
): AsyncGenerator<ActionRecord> {
  const sql = `SELECT body FROM actions WHERE tenant = ? AND incident_at >= ?
    AND (incident_at, seq) < (?, ?) ORDER BY incident_at DESC, seq DESC LIMIT ${PAGE}`;
  for (let before = [until, 0]; ; ) {
    const page = bodies<ActionRecord>(await queries.all(sql, [tenant, since, ...before]));
    yield* page;
    const last = page[PAGE - 1];
    if (!last) return;
    before = [last.incidentAt ?? 0, last.seq];
  }
}

/** When a tool was first called, if it ever was. */
export async function readFirstUse(queries: Queries, tenant: string, tool: string) {
  const sql = `SELECT created_at FROM actions WHERE tenant = ? AND tool = ? AND drill IS NULL
    ORDER BY seq LIMIT 1`;
  return (await queries.all<{ created_at: number }>(sql, [tenant, tool]))[0]?.created_at;
}

/** A person's address, or their opaque id once they have left the directory. */
export async function readPersonName(queries: Queries, id: string): Promise<string> {
  const [person] = bodies<Person>(await queries.all("SELECT body FROM people WHERE id = ?", [id]));
  return person && !person.removed ? person.email : id;
}
