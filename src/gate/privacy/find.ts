import { isEmptied } from "../../actions/appeal-record.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { readAction } from "../../store/actions.ts";
import { readEntries } from "../../store/audit-log.ts";
import { readEveryAction, readOnTarget } from "../../store/erasure.ts";
import { keyedHash } from "../context.ts";
import type { Core } from "../core.ts";
import { isAbout, likenessTest, mentionTest, type Subject, subjectOf, wordsOf } from "./subject.ts";

const MOST_SIMILAR = 20;

/** The parts of a payload that came from outside. Who acted is the log's own record, and stays. */
export const WRITTEN = [
  "args",
  "facts",
  "before",
  "after",
  "rationale",
  "evidence",
  "reason",
  "why",
  "run",
  "user",
  "requester",
  "email",
  "to",
];

export interface Traces {
  subject: Subject;
  /** Ids of the subject's own actions, in any revision. */
  own: Set<string>;
  /** Ids of other actions whose text, or whose entries' text, names the subject. */
  mentions: Set<string>;
  /** Some other subjects whose names are so like this one that they may be the same. */
  similar: Set<string>;
  /** Numbers of the entries that name the subject and belong to no action. */
  entries: number[];
}

/** Reads all of a tenant's actions and entries, a page at a time, for what concerns one subject. */
export async function findTraces(core: Core, tenant: string, given: string): Promise<Traces> {
  const { database, keyring } = core;
  const subject = subjectOf(given, (name) => keyedHash(keyring, tenant, ["subject", name]));
  const mentioned = mentionTest(subject.forms);
  const isAlike = likenessTest(subject);
  const found = await Promise.all(subject.marks.map((mark) => readOnTarget(database, mark)));
  const marked = new Set(found.flat());
  const similar = new Set<string>();
  const own = new Set<string>();
  const mentions = new Set<string>();
  const isOwn = (action: ActionRecord) => marked.has(action.id) || isAbout(action, subject);
  for await (const action of readEveryAction(database, tenant)) {
    if (isEmptied(action) && !mentioned(wordsOf(action))) continue;
    if (isOwn(action)) own.add(action.id);
    else {
      if (mentioned(wordsOf(action))) mentions.add(action.id);
      const { targets, recipients, user, appeal } = action;
      for (const name of [...targets, ...recipients, user, appeal?.requester]) {
        if (name && similar.size < MOST_SIMILAR && isAlike(name)) similar.add(name);
      }
    }
  }

  const entries: number[] = [];
  for await (const { seq, event, action, payload } of readEntries(database, tenant)) {
    if (payload === null || event === "policy.activated" || (action && own.has(action))) continue;
    const said = JSON.parse(payload);
    if (!mentioned(WRITTEN.map((field) => said[field]))) continue;
    if (action === null) entries.push(seq);
    else mentions.add(action);
  }
  return { subject, own, mentions, similar, entries };
}

/**
 * Ids of the other actions that repeat the words with which one of these was rejected. A hold gives
 * them to each call that it blocks, which may be about another of the rejected action's subjects.
 */
export async function findRepeats(
  core: Core,
  tenant: string,
  sources: ReadonlySet<string>,
): Promise<Set<string>> {
  const { database } = core;
  const held = new Set<string>();
  for (const id of sources) {
    const action = await readAction(database, tenant, id);
    for (const key of action ? holdKeys(action, "rejected") : []) held.add(key);
  }
  const repeats = new Set<string>();
  if (held.size === 0) return repeats;
  for await (const action of readEveryAction(database, tenant)) {
    if (sources.has(action.id)) continue;
    if (holdKeys(action, "held").some((key) => held.has(key))) repeats.add(action.id);
  }
  return repeats;
}

/** A rejected action and a call that its hold blocked have one of these in common. */
function holdKeys(action: ActionRecord, code: "rejected" | "held"): string[] {
  const { agent, marks, fingerprint, basis, ending = basis } = action;
  if (ending.code !== code || ending.text === undefined) return [];
  return [...marks, fingerprint].map((scope) => JSON.stringify([agent, scope, ending.text]));
}
