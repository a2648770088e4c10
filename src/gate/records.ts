import { setImmediate as nextTurn } from "node:timers/promises";
import type { ActionRecord } from "../actions/record.ts";
import { AskfirstError } from "../fault.ts";
import type { Place } from "../files/data-folder.ts";
import { quote } from "../json/quote.ts";
import type { PersonRecord } from "../people/person.ts";
import { providerOf } from "../people/sign-in.ts";
import type { Policy } from "../policy/policy.ts";
import { readAction } from "../store/actions.ts";
import { readHead, readHeads, readTenants, type StoredEntry } from "../store/audit-log.ts";
import { bodies } from "../store/collection.ts";
import type { Queries } from "../store/database.ts";
import { openDatabase } from "../store/open.ts";
import { walk, walkActions } from "../store/page.ts";
import { Policies } from "../store/policies.ts";
import { readSetting } from "../store/settings.ts";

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

const ENTRIES_PER_STEP = 5000;

/**
 * Most calls were simply allowed, and their tool says all there is. The patterns only choose whose
 * body to read: arguments can imitate them, but cannot hide them.
 */
const ATTENDED = `state = 'blocked' OR body LIKE '%"askedAt":%' OR body LIKE '%"irreversible":true%'
  OR body LIKE '%"code":"standing"%' OR body LIKE '%"decision":"observe"%'`;

/** A person's decision on an ask, or an expiry, from the part of the log that is never erased. */
export interface Ruling {
  at: number;
  event: `action.${"voted" | "approved" | "handled" | "edited" | "rejected" | "expired"}`;
  actor: string;
  record: ActionRecord;
}

const RULINGS = `
  FROM audit CROSS JOIN actions WHERE audit.tenant = ? AND audit.seq > ? AND audit.seq <= ?
    AND (event = 'action.expired' OR (substr(actor, 1, 4) = 'per_' AND event IN
      ('action.voted', 'action.approved', 'action.handled', 'action.edited', 'action.rejected')))
    AND actions.id = audit.action AND drill IS NULL AND change_kind IS NULL
  ORDER BY audit.seq`;

const ACTIONS_OF = `
  SELECT action FROM audit WHERE tenant = ? AND seq > ? AND seq <= ? AND action IS NOT NULL`;

const STOPS = `${ACTIONS_OF}
    AND (event IN ('freeze.placed', 'action.stopped')
      OR (event = 'action.cancelled' AND substr(actor, 1, 4) = 'per_'))`;

/** What is on record, as it was last written. It changes nothing and checks nobody's rights. */
export class Records {
  readonly policies: Policies;
  readonly #queries: Queries;

  constructor(queries: Queries) {
    this.#queries = queries;
    this.policies = new Policies(queries);
  }

  /** Every tenant, or the one wanted. Work on a mistyped one would seem to succeed, so it throws. */
  async tenants(wanted?: string): Promise<string[]> {
    const tenants = await readTenants(this.#queries);
    if (wanted === undefined) return tenants;
    if (tenants.includes(wanted)) return [wanted];
    throw new AskfirstError("not_found", `The log has no tenant ${quote(wanted)}.`);
  }

  /** Where each tenant's log ends. */
  heads() {
    return readHeads(this.#queries);
  }

  async activePolicy(): Promise<Policy | undefined> {
    return (await readSetting(this.#queries, "policy")) && this.policies.active();
  }

  action(tenant: string, id: string | null): Promise<ActionRecord | undefined> {
    return readAction(this.#queries, tenant, id ?? "");
  }

  /** Everything that the log says about one action, oldest first. */
  entriesOf({ tenant, id }: Pick<ActionRecord, "tenant" | "id">): Promise<StoredEntry[]> {
    const sql = "SELECT * FROM audit WHERE action = ? AND tenant || '' = ? ORDER BY seq";
    return this.#queries.all(sql, [id, tenant]);
  }

  /** Those who have not been removed, by address. */
  async people(tenant: string): Promise<PersonRecord[]> {
    const sql = "SELECT body FROM people WHERE tenant = ? ORDER BY email";
    return bodies<PersonRecord>(await this.#queries.all(sql, [tenant])).filter((p) => !p.removed);
  }

  async provider(tenant: string) {
    return providerOf(await readSetting(this.#queries, "provider"), tenant);
  }

  /** Bisects the log, whose entries are in order of time, so that no scan starts at the beginning. */
  async stretch(tenant: string, period: Period) {
    const head = (await readHead(this.#queries, tenant)).seq;
    const lastBefore = async (time: number): Promise<number> => {
      const sql = "SELECT at FROM audit WHERE tenant = ? AND seq = ?";
      let [low, high] = [0, head];
      while (low < high) {
        const middle = Math.ceil((low + high) / 2);
        const [entry] = await this.#queries.all<{ at: number }>(sql, [tenant, middle]);
        if ((entry?.at ?? 0) < time) low = middle;
        else high = middle - 1;
      }
      return low;
    };
    const [after, last] = [await lastBefore(period.since), await lastBefore(period.until)];
    return { tenant, after, last } satisfies Stretch;
  }

  /** The real calls that were proposed in the stretch. One without a record ran unattended. */
  async *proposed(
    stretch: Stretch,
  ): AsyncGenerator<{ tool: string; record: ActionRecord | undefined }> {
    const rows = walk<{ seq: number; tool: string; body: string | null }>(
      this.#queries,
      (last) => ({
        columns: "seq, tool",
        onlyIf: ATTENDED,
        from: `FROM actions WHERE tenant = ? AND seq > ? AND seq <= ? AND drill IS NULL
          AND change_kind IS NULL ORDER BY seq`,
        params: [stretch.tenant, last?.seq ?? stretch.after, stretch.last],
      }),
    );
    for await (const { tool, body } of rows)
      yield { tool, record: body ? JSON.parse(body) : undefined };
  }

  /** The rulings on real actions, in the order in which they were made. */
  async *rulings({ tenant, after, last }: Stretch): AsyncGenerator<Ruling> {
    for (let from = after; from < last; from += ENTRIES_PER_STEP) {
      const to = Math.min(from + ENTRIES_PER_STEP, last);
      type Found = Omit<Ruling, "record"> & { seq: number; body: string };
      const rows = walk<Found>(this.#queries, (latest) => ({
        columns: "audit.seq, at, event, actor",
        from: RULINGS,
        params: [tenant, latest?.seq ?? from, to],
      }));
      for await (const { at, event, actor, body } of rows) {
        yield { at, event, actor, record: JSON.parse(body) };
      }
      await nextTurn();
    }
  }

  /** The ids of the actions that a person ever cancelled, or on which anyone pressed Stop. */
  stopped(tenants: readonly string[]): Promise<Set<string>> {
    return this.#actionsIn(STOPS, tenants);
  }

  /** The ids of the actions whose approval stood, and was not ended before its time. */
  async stood(tenants: readonly string[]): Promise<Set<string>> {
    const ids = await this.#actionsIn(`${ACTIONS_OF} AND event = 'standing.given'`, tenants);
    const ended = await this.#actionsIn(`${ACTIONS_OF} AND event = 'standing.ended'`, tenants);
    for (const id of ended) ids.delete(id);
    return ids;
  }

  async #actionsIn(sql: string, tenants: readonly string[]): Promise<Set<string>> {
    const ids = new Set<string>();
    for (const tenant of tenants) {
      const last = (await readHead(this.#queries, tenant)).seq;
      for (let from = 0; from < last; from += ENTRIES_PER_STEP) {
        const step = [tenant, from, from + ENTRIES_PER_STEP];
        for (const { action } of await this.#queries.all<{ action: string }>(sql, step))
          ids.add(action);
      }
    }
    return ids;
  }

  /** The actions that were marked as incidents in the period, the latest mark first. */
  incidents(tenant: string, { since, until }: Period): AsyncGenerator<ActionRecord> {
    return walkActions(this.#queries, (last) => ({
      columns: "incident_at, seq",
      from: `FROM actions WHERE tenant = ? AND incident_at >= ? AND (incident_at, seq) < (?, ?)
      ORDER BY incident_at DESC, seq DESC`,
      params: [tenant, since, last?.incident_at ?? until, last?.seq ?? 0],
    }));
  }

  /** The address of whoever rejected it or sent it back, until that is erased. */
  async rejecterOf(action: ActionRecord): Promise<string | undefined> {
    if (action.state !== "rejected") return undefined;
    const entries = await this.entriesOf(action);
    const payload = entries.find(({ event }) => event === "action.rejected")?.payload;
    return payload ? JSON.parse(payload).by : undefined;
  }

  /** When a tool was first called, if it ever was. */
  async firstUse(tenant: string, tool: string) {
    const sql = `SELECT created_at FROM actions WHERE tenant = ? AND tool = ? AND drill IS NULL
    ORDER BY seq LIMIT 1`;
    return (await this.#queries.all<{ created_at: number }>(sql, [tenant, tool]))[0]?.created_at;
  }

  /** A person's address, or their opaque id once they have left the directory. */
  async personName(id: string): Promise<string> {
    const [person] = bodies<PersonRecord>(
      await this.#queries.all("SELECT body FROM people WHERE id = ?", [id]),
    );
    return person && !person.removed ? person.email : id;
  }

  /** A tenant's actions up to `head`, without its drills, oldest first, a page at a time. */
  actionsInOrder(
    head: { tenant: string; seq: number; after?: number },
    since: number,
  ): AsyncGenerator<ActionRecord> {
    return walkActions(this.#queries, (last) => ({
      columns: "seq",
      // Dates have no index. Leaving old bodies out, and not their rows, keeps each page's scan short.
      onlyIf: "created_at >= ? AND drill IS NULL",
      from: "FROM actions WHERE tenant = ? AND seq > ? AND seq <= ? ORDER BY seq",
      params: [since, head.tenant, last?.seq ?? head.after ?? 0, head.seq],
    }));
  }

  /** A tenant's drills, newest first, a page in memory at a time. */
  drills(tenant: string, before = Number.MAX_SAFE_INTEGER): AsyncGenerator<ActionRecord> {
    return walkActions(this.#queries, (last) => ({
      columns: "seq",
      from: "FROM actions WHERE tenant = ? AND drill IS NOT NULL AND seq < ? ORDER BY seq DESC",
      params: [tenant, last?.seq ?? before],
    }));
  }
}

/** Opens no gate, which would apply deadlines, and that is a change. */
export async function openRecords({ data, database }: Place) {
  const store = await openDatabase(data, database);
  return Object.assign(new Records(store), { close: () => store.close() });
}
