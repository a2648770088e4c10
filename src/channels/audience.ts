import type { Notice } from "../actions/notice.ts";
import type { ActionRecord } from "../actions/record.ts";
import {
  approverRoles,
  emptySeats,
  holdsApproverRole,
  obstacleTo,
  rolesOfVoters,
} from "../actions/seats.ts";
import type { Core } from "../gate/core.ts";
import { readerFor } from "../messages/reader.ts";
import { actorOf, type Person } from "../people/person.ts";
import type { Reader } from "../policy/locale.ts";
import type { Addressee } from "./courier.ts";

/** Brings a message up to date, and alerts nobody. */
export const REFRESH = "message.refresh";
/** Tells an admin of an ask that the people who are present cannot approve. */
export const UNSTAFFED = "action.unstaffed";

/** A late report says the opposite of what a person recorded. */
const CONTRADICTED = "action.contradicted";

/** The events that people are alerted to, each with the state in which that is still worth it. */
export const alerts = {
  "action.pending": "pending",
  "action.edited": "pending",
  "action.redecided": "pending",
  "action.reminded": "pending",
  "action.escalated": "pending",
  [UNSTAFFED]: "pending",
  "action.expired": "expired",
  "action.unknown": "unknown",
  [CONTRADICTED]: "succeeded",
} as const;

export type Alert = keyof typeof alerts;

export function isAlert(event: string, { state }: ActionRecord): event is Alert {
  return Object.hasOwn(alerts, event) && alerts[event as Alert] === state;
}

/** An action with the directory of its tenant, both as they are now. */
export interface Situation {
  record: ActionRecord;
  people: readonly Person[];
}

/** Undefined if the action has been removed since. */
export async function situationOf(core: Core, notice: Notice): Promise<Situation | undefined> {
  const record = await core.records.action(notice.tenant, notice.action);
  return record && { record, people: await core.records.people(notice.tenant) };
}

export async function readerOfPerson(core: Core, person: Person): Promise<Reader> {
  return readerFor(actorOf(person, "system"), await core.policy());
}

/** Someone whose seat is taken counts, since a voter with two roles may move over. */
function mayStillVote({ record, people }: Situation, person: Person): boolean {
  const obstacle = obstacleTo(actorOf(person, "system"), record, rolesOfVoters(record, people));
  return !person.away && (obstacle === undefined || obstacle === "seat_taken");
}

/** The roles that an event alerts: while it waits, those that can fill an empty seat. */
export function rolesToAlert(situation: Situation, event: string): string[] {
  const { record } = situation;
  if (!isAlert(event, record)) return [];
  // An admin may have recorded the outcome, and the tool may have no approvers.
  if (event === CONTRADICTED) return [...approverRoles(record), "admin"];
  if (record.state !== "pending") return approverRoles(record);
  const voters = rolesOfVoters(record, situation.people);
  const empty = emptySeats(record, voters).length;
  return approverRoles(record)
    .filter((role) => emptySeats(record, [...voters, [role]]).length < empty)
    .filter((role) => event !== "action.escalated" || role === record.routing?.escalate?.to);
}

export function peopleToAlert(situation: Situation, roles: readonly string[]): Person[] {
  const waits = situation.record.state === "pending";
  return situation.people.filter(
    (person) =>
      person.roles.some((role) => roles.includes(role)) &&
      (waits ? mayStillVote(situation, person) : !person.away),
  );
}

/** The roles of the seats that stay empty even if everyone who is present approves. */
export function missingRoles(situation: Situation): string[] {
  const { record, people } = situation;
  if (record.state !== "pending") return [];
  const present = people.filter((person) => mayStillVote(situation, person));
  const empty = emptySeats(record, [
    ...rolesOfVoters(record, people),
    ...present.map((p) => p.roles),
  ]);
  return [...new Set(empty.map(({ role }) => role))];
}

export function adminsToWarn(situation: Situation, event: string): Addressee[] {
  if (!isAlert(event, situation.record) || missingRoles(situation).length === 0) return [];
  return situation.people
    .filter(({ roles, away }) => roles.includes("admin") && !away)
    .map(({ id }) => ({ recipient: id, event: UNSTAFFED }));
}

/** Checked again at each attempt, since a retry may come after the person lost the role. */
export function maySee(person: Person, record: ActionRecord): boolean {
  return person.roles.includes("admin") || holdsApproverRole(record, person.roles);
}
