import { isRoutedTo } from "../../actions/access.ts";
import { type ActionRecord, isDisputed } from "../../actions/record.ts";
import { emptySeats } from "../../actions/seats.ts";
import { isOpen } from "../../actions/state.ts";
import type { Obstacle, Row } from "../../operations/console-replies.ts";
import { type Actor, isAdmin } from "../../people/actor.ts";
import type { Person } from "../../people/person.ts";
import { readPeople } from "../../store/directory.ts";
import type { Core } from "../core.ts";

/** One person's request, with the directory as it stands. */
export interface Viewer {
  core: Core;
  actor: Actor;
  people: readonly Person[];
}

export async function viewerOf(core: Core, actor: Actor): Promise<Viewer> {
  return { core, actor, people: await readPeople(core.database, actor.tenant) };
}

export function voterRoles({ people }: Viewer, record: ActionRecord): string[][] {
  return record.votes.map((vote) => people.find(({ id }) => id === vote.person)?.roles ?? []);
}

/** Only for the page's wording. The vote itself is checked again when it is cast. */
function obstacleTo(viewer: Viewer, record: ActionRecord): Obstacle | undefined {
  const { actor } = viewer;
  if (!isRoutedTo(actor, record)) return "no_role";
  if (record.user === actor.name) return "acted_for";
  if (record.votes.some(({ person }) => person === actor.id)) return "voted";
  if (record.barred?.includes(actor.id)) return "barred";
  const others = voterRoles(viewer, record);
  const empty = emptySeats(record, others).length;
  return emptySeats(record, [...others, actor.roles]).length < empty ? undefined : "seat_taken";
}

/** From the plain view, so a list shows, and a search finds, no personal or secret value. */
export async function rowOf(viewer: Viewer, record: ActionRecord): Promise<Row> {
  const { core, actor } = viewer;
  const { summary, amount, quorum } = await core.view(actor, record);
  const { id, tool, agent, run, state, mode, urgency, revision, createdAt, expiresAt } = record;
  return {
    ...{ id, summary, tool, agent, run, state, mode, urgency, revision, amount, quorum },
    class: record.class,
    votes: record.votes.length,
    createdAt,
    expiresAt,
    obstacle: state === "pending" ? obstacleTo(viewer, record) : undefined,
    mayStop: isOpen(state) && (isRoutedTo(actor, record) || isAdmin(actor)),
    stopped: record.stoppedAt !== undefined,
    disputed: isDisputed(record),
    hasTarget: record.marks.length > 0,
  };
}
