import { isParty } from "../../actions/appeal.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { normalName } from "../../people/person.ts";
import { guessAddresses, readMailboxes, readUrl } from "../../policy/address.ts";
import { normalForm } from "../../policy/target.ts";

/** A customer, recipient or user. */
export interface Subject {
  /** In normal form. */
  name: string;
  /** The keyed hash of `name`. */
  mark: string;
  /** `name`, and what the policy makes of it as an address or a URL. */
  forms: readonly string[];
  /** The keyed hashes of `forms`, which mark the subject's actions. */
  marks: readonly string[];
}

export function subjectOf(given: string, subjectHashOf: (name: string) => string): Subject {
  const name = normalName(given);
  const forms = new Set([name]);
  // Folding can change a domain, as it does one with ß, so the text as typed is read too.
  for (const text of [given.trim(), name]) {
    const mailboxes = readMailboxes(text);
    const read = mailboxes?.length === 1 ? mailboxes[0]?.address : readUrl(text)?.href;
    if (read !== undefined) forms.add(normalForm(read));
  }
  return {
    name,
    mark: subjectHashOf(name),
    forms: [...forms],
    marks: [...forms].map(subjectHashOf),
  };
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
export function isAbout(action: ActionRecord, { forms, marks }: Subject): boolean {
  const { user, recipients, appeal } = action;
  if (forms.some((form) => user === form || recipients.includes(form))) return true;
  if (marks.some((mark) => action.marks.includes(mark) || (appeal && isParty(appeal, mark))))
    return true;
  if (action.marks.length > 0) return false;
  const texts = textsIn([action.args, action.originalArgs, action.facts]);
  for (const text of texts) if (forms.includes(normalName(text))) return true;
  return false;
}

/**
 * Tests whether any text in a value holds one of the names, plainly or as a URL would, as a word of
 * its own: `c_8` is not in `c_88`.
 */
export function mentionTest(names: readonly string[]): (value: unknown) => boolean {
  const encoded = names.map((name) => encodeURIComponent(name.toWellFormed()).toLowerCase());
  const escaped = [...new Set([...names, ...encoded])].map((name) =>
    name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"),
  );
  const word = new RegExp(`(?<![\\p{L}\\p{N}])(?:${escaped.join("|")})(?![\\p{L}\\p{N}])`, "u");
  return (value) => {
    for (const text of textsIn(value)) if (word.test(normalForm(text))) return true;
    return false;
  };
}

/**
 * Tests whether a stored name may be the subject's under another spelling: it has the same letters
 * and digits, accents apart, as the subject or as an address in it. `a-1` and `a.1` may just as well
 * be two customers, so this only ever prompts a question.
 */
export function likenessTest({ name, forms }: Subject): (stored: string) => boolean {
  const bare = (text: string) => text.normalize("NFD").replace(/[^\p{L}\p{N}]/gu, "");
  const alike = new Set([name, ...guessAddresses(name)].map(bare));
  return (stored) => !forms.includes(stored) && alike.has(bare(stored));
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
