import type { ActionRecord } from "../actions/record.ts";
import type { Row, Table } from "./database.ts";

/**
 * Finds actions by the keyed hash of a target or recipient, or of the whole call if it has no
 * target. An edit adds marks and removes none, so check what is found against the action itself.
 */
export const targetIndex: Table = {
  name: "marks",
  key: ["mark", "seq"],
  fixed: [],
  changing: ["action"],
};

/** Starts at the oldest action in that state, so that a target's long history is not read. */
export const IN_STATE_ON_TARGET = `
  SELECT actions.id FROM marks CROSS JOIN actions
  WHERE mark = ? AND marks.seq >= (SELECT MIN(seq) FROM actions WHERE tenant = ? AND state = ?)
    AND actions.id = marks.action AND state = ?`;

export function newTargetRows(
  before: ActionRecord | undefined,
  after: ActionRecord,
  subjectHashOf: (subject: string) => string,
): Row[] {
  const same =
    before?.fingerprint === after.fingerprint &&
    before.marks.join() === after.marks.join() &&
    before.recipients.length === after.recipients.length &&
    !before.routing?.seats.length === !after.routing?.seats.length;
  if (same || after.erasedAt !== undefined) return [];
  const targets = new Set(after.targets);
  const others = after.recipients.filter((recipient) => !targets.has(recipient)).map(subjectHashOf);
  // Only a call that a person could reject is ever looked up whole.
  const whole = after.marks.length === 0 && after.routing?.seats.length ? [after.fingerprint] : [];
  return [...after.marks, ...others, ...whole].map((mark) => ({
    mark,
    seq: after.seq,
    action: after.id,
  }));
}
