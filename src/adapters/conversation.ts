import { randomUUID } from "node:crypto";

const MOST_MARKS = 20_000;

/** What one step of a conversation leaves for the next. */
export interface Baton {
  conversation: string;
  /** The next step must show every one of these. */
  marks: string[];
  isTaken: boolean;
}

const batons = new Map<string, Baton>();
const steps = new WeakMap<object, Baton>();

/**
 * Follows a conversation that has no id, within this process. A step takes over from the one whose
 * marks its history shows. Only one can, so chats that began alike never share what comes after.
 */
export function batonOf(step: object, marksInHistory: () => readonly string[]): Baton {
  let baton = steps.get(step);
  if (baton) return baton;
  const shown = new Set(marksInHistory());
  const earlier = [...shown]
    .map((mark) => batons.get(mark))
    .findLast((each) => each && !each.isTaken && each.marks.every((mark) => shown.has(mark)));
  if (earlier) {
    earlier.isTaken = true;
    for (const mark of earlier.marks) if (batons.get(mark) === earlier) batons.delete(mark);
  }
  baton = { conversation: earlier?.conversation ?? randomUUID(), marks: [], isTaken: false };
  steps.set(step, baton);
  return baton;
}

/** The mark must stand for all that the step has told the gate. */
export function leave(baton: Baton, mark: string): void {
  if (baton.isTaken || batons.get(mark) === baton) return;
  baton.marks.push(mark);
  batons.set(mark, baton);
  const [oldest] = batons.keys();
  if (batons.size > MOST_MARKS && oldest !== undefined) batons.delete(oldest);
}
