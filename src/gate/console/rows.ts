import { canSee, isRoutedTo, isWatcher } from "../../actions/access.ts";
import { type ActionRecord, isDisputed } from "../../actions/record.ts";
import { obstacleTo, rolesOfVoters } from "../../actions/seats.ts";
import { isOpen } from "../../actions/state.ts";
import { writingsOf } from "../../messages/amount.ts";
import type { Row } from "../../operations/console-replies.ts";
import { type Actor, isAdmin } from "../../people/actor.ts";
import type { Person } from "../../people/person.ts";
import { readAction } from "../../store/actions.ts";
import type { Core } from "../core.ts";

/** One person's request, with the directory as it stands. */
export interface Viewer {
  core: Core;
  actor: Actor;
  people: readonly Person[];
}

export async function viewerOf({ core, actor }: Omit<Viewer, "people">): Promise<Viewer> {
  return { core, actor, people: await core.records.people(actor.tenant) };
}

/** From the plain view, so a list shows, and a search finds, no personal or secret value. */
export async function rowOf({ core, actor, people }: Viewer, record: ActionRecord): Promise<Row> {
  const { summary, amount, quorum } = await core.view(actor, record);
  const { id, tool, agent, run, state, mode, urgency, revision, createdAt, expiresAt } = record;
  return {
    ...{ id, summary, tool, agent, run, state, mode, urgency, revision, amount, quorum },
    class: record.class,
    votes: record.votes.length,
    createdAt,
    expiresAt,
    obstacle:
      state === "pending" ? obstacleTo(actor, record, rolesOfVoters(record, people)) : undefined,
    mayStop:
      isOpen(state) && (isRoutedTo(actor, record) || isWatcher(actor, record) || isAdmin(actor)),
    stopped: record.stoppedAt !== undefined,
    observed: record.decision === "observe",
    disputed: isDisputed(record),
    hasTarget: record.marks.length > 0 && !record.change,
  };
}

/** Reads each action once, for a list in which many items name the same one. */
export function rowsById(viewer: Viewer): (id: string | null) => Promise<Row | undefined> {
  const { core, actor } = viewer;
  const known = new Map<string | null, Row | undefined>([[null, undefined]]);
  return async (id) => {
    if (id !== null && !known.has(id)) {
      const record = await readAction(core.database, actor.tenant, id);
      known.set(id, record && canSee(actor, record) ? await rowOf(viewer, record) : undefined);
    }
    return known.get(id);
  };
}

/** What a search finds an action by. */
export function textsOf({ summary, tool, agent, run, id, amount }: Row): (string | undefined)[] {
  return [summary, tool, agent, run, id, ...(amount ? writingsOf(amount) : [])];
}
