import type { ActionRecord } from "../../actions/record.ts";
import { listedBy } from "../../messages/listed-subjects.ts";
import { normalName } from "../../people/person.ts";
import { find } from "../../policy/field.ts";
import { toolFor } from "../../policy/observe/tool-for.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import { normalForm } from "../../policy/target.ts";
import { readAction } from "../../store/actions.ts";
import type { StoredEntry } from "../../store/audit-log.ts";
import { readEveryAction } from "../../store/erasure.ts";
import type { Core } from "../core.ts";
import { type Traces, WRITTEN } from "./find.ts";
import { mentionTest, textsIn } from "./subject.ts";

const WORD = /[\p{L}\p{N}]+/gu;
/** Bounded, so that long text without an address is read in linear time. */
const ADDRESS = /[\p{L}\p{N}._%+-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63})+/gu;

/** Tells whether a value names any subject but the pack's own. */
export type NamesOthers = (value: unknown) => boolean;

export function namesAnAddress(texts: readonly string[]): boolean {
  return texts.some((text) => text.includes("@") && text.match(ADDRESS) !== null);
}

/** The parts of an entry's payload that came from outside. */
export function writtenIn({ payload }: Pick<StoredEntry, "payload">): unknown[] {
  const said = JSON.parse(payload ?? "{}");
  return WRITTEN.map((field) => said[field]).filter((value) => value !== undefined);
}

/** Everyone whom an action is about, in its first revision and its last. */
export function partiesOf(action: ActionRecord, tool: Tool | undefined): string[] {
  const { targets, recipients, user, appeal, originalArgs } = action;
  const target = tool?.target?.source === "args" ? tool.target.field : undefined;
  const first = target && originalArgs !== undefined ? find(originalArgs, target.steps) : [];
  const earlier = [...textsIn(first.map(({ value }) => value))].map(normalName);
  const named = [...targets, ...recipients, ...earlier, user, appeal?.requester];
  return named.filter((name): name is string => Boolean(name));
}

/** The policies that an action's entries name, the one under which it was proposed first. */
export function policiesOf(action: ActionRecord, entries: readonly StoredEntry[]): string[] {
  const named = entries.map(({ payload }) => JSON.parse(payload ?? "{}").policy);
  return [...new Set([action.policy, ...named.filter((hash) => typeof hash === "string")])];
}

/** All of a policy that may name someone. Its keys and its limits name nobody. */
export function proseOf({ document }: Policy): string[] {
  const texts: string[] = [];
  JSON.stringify(document, (_, value) => {
    if (typeof value === "string") texts.push(value);
    return value;
  });
  return texts;
}

/**
 * Others are any email address, and whoever is a party to an action of the tenant or is listed in a
 * policy. There may be millions, so only those whose words all occur in the subject's data are kept.
 */
export async function findOthers(
  core: Core,
  tenant: string,
  { subject, own }: Traces,
): Promise<NamesOthers> {
  const { database, policies } = core;
  const words = new Set<string>();
  const learn = (value: unknown) => {
    for (const text of textsIn(value)) {
      for (const [word] of normalForm(text).matchAll(WORD)) words.add(word);
    }
  };
  const hashes = new Set<string>();
  for (const id of own) {
    const action = await readAction(database, tenant, id);
    const entries = await core.records.entriesOf({ tenant, id });
    learn(entries.map(writtenIn));
    for (const hash of action ? policiesOf(action, entries) : []) hashes.add(hash);
  }

  const others = new Set<string>();
  for (const hash of hashes) {
    const policy = await policies.read(hash);
    learn(proseOf(policy));
    for (const name of listedBy(policy)) others.add(name);
  }
  for await (const action of readEveryAction(database, tenant)) {
    const tool = toolFor(await policies.read(action.policy), action);
    for (const name of partiesOf(action, tool)) {
      if (name.match(WORD)?.every((word) => words.has(word))) others.add(name);
    }
  }
  for (const form of subject.forms) others.delete(form);

  const isOwn = (name: string) => subject.forms.includes(name);
  const tests = [...others].map((name) => mentionTest([name]));
  return (value) => {
    // The subject's own name may hold another's as a word, as `ana@shop.example` holds `shop`.
    const texts = [...textsIn(value)].map(normalForm).filter((text) => !isOwn(text));
    const addresses = texts.flatMap((text) => (text.includes("@") && text.match(ADDRESS)) || []);
    return !addresses.every(isOwn) || tests.some((mentioned) => mentioned(texts));
  };
}
