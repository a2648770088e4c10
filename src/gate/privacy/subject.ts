import { isParty } from "../../actions/appeal.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { normalName } from "../../people/person.ts";
import { normalForm } from "../../policy/target.ts";

/** A customer, recipient or user, in normal form, with the keyed hash that marks their actions. */
export interface Subject {
  name: string;
  mark: string;
}

export function* textsIn(value: unknown): Generator<string> {
  if (typeof value === "string" || typeof value === "number") yield String(value);
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    if (!Array.isArray(value)) yield key;
    yield* textsIn(inner);
  }
}

/**
 * Whether the action is the subject's own: they are its user, target or recipient, or they appealed
 * it. Where the policy read no target, as in a look-up, it is theirs if an argument or fact is
 * exactly their name.
 */
export function isAbout(action: ActionRecord, { name, mark }: Subject): boolean {
  if (action.user === name || action.marks.includes(mark) || action.recipients.includes(name))
    return true;
  if (action.appeal && isParty(action.appeal, mark)) return true;
  if (action.marks.length > 0) return false;
  const texts = textsIn([action.args, action.originalArgs, action.facts]);
  for (const text of texts) if (normalName(text) === name) return true;
  return false;
}

/** Tests whether any text in a value holds the name as a word of its own: `c_8` is not in `c_88`. */
export function mentionTest({ name }: Subject): (value: unknown) => boolean {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const word = new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "u");
  return (value) => {
    for (const text of textsIn(value)) if (word.test(normalForm(text))) return true;
    return false;
  };
}

/** Everything in an action that a model, a tool or a person wrote. */
export function wordsOf(action: ActionRecord): unknown[] {
  const { args, originalArgs, facts, run, rationale, evidence, editNote, result, votes } = action;
  const reasons = [action.basis, action.ending].map(
    (reason) => reason && "text" in reason && reason.text,
  );
  return [
    args,
    originalArgs,
    facts,
    run,
    rationale,
    evidence,
    editNote,
    result,
    ...reasons,
    action.appeal?.reason,
    action.appeal?.answer?.reason,
    ...votes.map((vote) => vote.reason),
  ];
}
