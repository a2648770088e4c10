import { isParty } from "../actions/appeal.ts";
import { APPEAL_OVERDUE, APPEALED, hasOpenAppeal } from "../actions/appeal-record.ts";
import { keyedHash } from "../gate/context.ts";
import type { Core } from "../gate/core.ts";
import { formatTime } from "../messages/format.ts";
import type { Person } from "../people/person.ts";
import type { Reader } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import type { Situation } from "./audience.ts";
import type { Delivery } from "./courier.ts";

/** The events that an appeal's role is told of. */
export const appealAlerts: readonly string[] = [APPEALED, APPEAL_OVERDUE];

/** It names neither the requester nor the call, so an erasure has nothing to miss in a mailbox. */
export interface AppealAlert {
  title: string;
  lead: string;
  /** In the console. */
  path: string;
}

/** Those who are present and could answer the appeal now. */
export function peopleToAnswer(core: Core, { record, people }: Situation): Person[] {
  const { appeal, tenant } = record;
  if (!appeal || !hasOpenAppeal(record)) return [];
  const subjectHashOf = (email: string) => keyedHash(core.keyring, tenant, ["subject", email]);
  return people.filter(
    ({ id, roles, away, email }) =>
      roles.includes(appeal.role) &&
      !away &&
      !appeal.deciders?.includes(id) &&
      !isParty(appeal, subjectHashOf(email)),
  );
}

/** Undefined if all have been answered since, or `person` has lost the role. */
export async function appealAlertOf(
  core: Core,
  delivery: Delivery,
  reader: Reader,
  person: Person | undefined,
): Promise<AppealAlert | undefined> {
  const deadlines = new Map<string, number>();
  let overdue = false;
  for (const { tenant, action } of delivery) {
    const record = await core.records.action(tenant, action);
    if (!record?.appeal || !hasOpenAppeal(record)) continue;
    if (person && !person.roles.includes(record.appeal.role)) continue;
    deadlines.set(record.id, record.appeal.answerBy);
    overdue ||= record.appeal.overdue === true;
  }
  const [first] = deadlines.keys();
  if (first === undefined) return undefined;
  const say = words[reader.locale].appealAlert;
  return {
    title: overdue ? say.overdue : say.filed,
    lead: say.lead(deadlines.size, formatTime(Math.min(...deadlines.values()), reader)),
    path: deadlines.size === 1 ? `/appeals/${first}` : "/appeals",
  };
}
