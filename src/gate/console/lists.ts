import { canSee } from "../../actions/access.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { readerFor } from "../../messages/reader.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import type { Page } from "../../operations/api.ts";
import type { Overview, Row } from "../../operations/console-replies.ts";
import type { InputOf } from "../../operations/table.ts";
import { readFreezes } from "../../store/actions.ts";
import {
  countByRoles,
  countWhere,
  inboxOf,
  oldestIn,
  readInbox,
  readLatest,
} from "../../store/inbox.ts";
import { decidersOf } from "./deciders.ts";
import { rowOf, textsOf, type Viewer } from "./rows.ts";
import { matcher, scan } from "./scan.ts";

/** An executor looks for work every second or so. After this long, none is looking. */
const UNCLAIMED_AFTER_MS = 60_000;
const MOST_STUCK = 20;

type Filters = InputOf<"inbox">;

function filterBy(viewer: Viewer, query: Filters) {
  const matches = matcher(query.q);
  const exact = ["state", "urgency", "tool", "agent"] as const;
  return async ({ record }: { record: ActionRecord }): Promise<Row | undefined> => {
    if (!canSee(viewer.actor, record)) return undefined;
    if (exact.some((name) => (query[name] ?? record[name]) !== record[name])) return undefined;
    const row = await rowOf(viewer, record);
    const decided = await decidersOf(viewer.core, record);
    const found = !query.q || matches(...textsOf(row), ...(decided?.by ?? []));
    return found ? { ...row, decided } : undefined;
  };
}

export async function inbox(viewer: Viewer, query: Filters): Promise<Page<Row>> {
  const { core, actor } = viewer;
  await core.sweep(actor.tenant);
  const where = inboxOf(actor, query.scope);
  const read = (after: readonly number[], limit: number) =>
    readInbox(core.database, where, after, limit);
  return scan(query.cursor, read, filterBy(viewer, query));
}

export async function history(viewer: Viewer, query: Filters): Promise<Page<Row>> {
  const { core, actor } = viewer;
  await core.sweep(actor.tenant);
  const read = (after: readonly number[], limit: number) =>
    readLatest(core.database, actor.tenant, query, after, limit);
  return scan(query.cursor, read, filterBy(viewer, query));
}

/** How much waits for this person, and what is stuck. */
export async function overview(viewer: Viewer): Promise<Overview> {
  const { core, actor, people } = viewer;
  const { database } = core;
  await core.sweep(actor.tenant);
  const unclaimed: Row[] = [];
  for await (const record of oldestIn(database, actor, "approved", MOST_STUCK)) {
    const waited = core.now() - (record.approvedAt ?? 0);
    if (waited >= UNCLAIMED_AFTER_MS) unclaimed.push(await rowOf(viewer, record));
  }
  const rowsIn = async (state: "unknown" | "disputed") => {
    const rows: Row[] = [];
    for await (const record of oldestIn(database, actor, state, MOST_STUCK)) {
      rows.push(await rowOf(viewer, record));
    }
    return rows;
  };

  const policy = await core.policy();
  const held = new Set(people.flatMap(({ roles }) => roles));
  const empty = new Map<string, number>();
  for (const { roles, total } of await countByRoles(database, inboxOf(actor, "all"))) {
    for (const role of roles.split("|").filter(Boolean).map(decodeURIComponent)) {
      if (!held.has(role)) empty.set(role, (empty.get(role) ?? 0) + total);
    }
  }
  return {
    waiting: await countWhere(database, inboxOf(actor, "mine")),
    unclaimed,
    unknown: await rowsIn("unknown"),
    disputed: await rowsIn("disputed"),
    emptyRoles: [...empty].map(([role, waiting]) => ({ role, waiting })),
    unenforced: wordUnenforced(policy, readerFor(actor, policy).locale),
    freezes: (await readFreezes(database, actor.tenant)).length,
  };
}
