import { isJsonObject, type Json } from "../../json/value.ts";
import { ParsingQuota, readMailboxes } from "../address.ts";
import type { Value } from "../argument-types/type.ts";
import type { TypedCall } from "../decide/read-call.ts";
import { type Field, hiddenOf } from "../field.ts";
import { mask } from "../masking.ts";
import type { Policy } from "../policy.ts";
import { type Key, keysOf, linkKey, textOf } from "./keys.ts";
import { findLinks } from "./links.ts";
import type { RunMemory } from "./memory.ts";

/** Where one recipient, target or link of a call came from, for the person who is asked. */
export interface OriginNote {
  of: "recipient" | "target" | "link";
  value: string;
  /** It stands in a personal argument. Secret ones get no note. */
  personal?: true | undefined;
  /**
   * `seen`: in a part of a result that nobody vouches for. `unknown`: not found, in a run whose
   * request or results the gate does not wholly know. `edit`: a reviewer put it in.
   */
  origin: "user" | "vouched" | "seen" | "nowhere" | "unknown" | "edit";
  tool?: string | undefined;
}

/** Past this many, those that nobody vouches for are kept first. */
const MOST_NOTES = 50;
const MOST_LOOKED_UP = 300;
const LONGEST_VALUE = 500;
const ADDRESSEE =
  /^(?:to|cc|bcc|recipients?|e?mail|address)(?:s|es|_?(?:emails?|address(?:es)?))?$/i;

export type Named = Pick<OriginNote, "of" | "value" | "personal"> & { keys: Key[] };

function shownOf(value: Value): string | undefined {
  if (value.kind === "path") return value.written;
  if (value.kind === "address") return value.link ?? value.value;
  // A command line is the model's own work, and comes from nowhere however harmless it is.
  return value.kind === "scalar" || value.kind === "unreadable" ? String(value.value) : undefined;
}

/** An argument such as `to` names recipients also where the policy has not given it the type. */
function addresseesIn(args: Json): string[] {
  const quota = new ParsingQuota();
  return Object.entries(isJsonObject(args) ? args : {})
    .flatMap(([name, value]) => (ADDRESSEE.test(name) ? value : []))
    .flatMap((text) => (typeof text === "string" && readMailboxes(text, quota)) || [])
    .map(({ address }) => address);
}

/** The recipients, targets and links of a call, each once. */
export function namedBy({ tool, call, values, target }: TypedCall): Named[] {
  const named = new Map<string, Named>();
  const add = (of: Named["of"], text: string, keys: Key[], personal: boolean) => {
    const value = text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
    const id = keys[0] ?? text;
    if (!named.has(id)) named.set(id, { of, value, personal: personal || undefined, keys });
  };
  const addAll = (of: Named["of"], field: Field, read: readonly Value[]) => {
    for (const value of hiddenOf([field]) === "secret" ? [] : read) {
      const text = shownOf(value);
      const keys = keysOf(value.kind === "unreadable" ? { ...value, kind: "scalar" } : value);
      if (text !== undefined) add(of, text, keys, field.personal);
    }
  };
  for (const field of tool.args.values()) {
    if (field.type === "email") addAll("recipient", field, values.get(field) ?? []);
  }
  // The host, and not the model, chooses a target that is a fact.
  if (tool.target?.source === "args" && tool.target.field.type !== "email") {
    addAll("target", tool.target.field, target);
  }
  const hasPersonal = [...tool.args.values()].some(({ personal }) => personal);
  for (const hidden of hasPersonal ? (["personal", "secret"] as const) : (["secret"] as const)) {
    const args = mask(tool.args, call.args, hidden);
    const personal = hasPersonal && hidden === "secret";
    for (const each of addresseesIn(args)) add("recipient", each, [`text ${each}`], personal);
    for (const link of findLinks(args).found) add("link", link, [linkKey(link)], personal);
  }
  return [...named.values()];
}

export function isFlagged({ origin }: OriginNote): boolean {
  return origin === "seen" || origin === "nowhere";
}

export function notesOn(named: readonly Named[], memory: RunMemory, policy: Policy): OriginNote[] {
  const { heard, lost, skimmed } = memory.state;
  const notes = named.map(({ keys, ...note }, index): OriginNote => {
    if (index >= MOST_LOOKED_UP) return { ...note, origin: "unknown" };
    const sources = keys.flatMap((key) => memory.sourcesOf(key, policy));
    if (sources.some(({ tool }) => tool === undefined)) return { ...note, origin: "user" };
    if (sources[0]) return { ...note, origin: "vouched", tool: sources[0].tool };
    const tool = keys.map((key) => memory.firstSeen(textOf(key))).find(Boolean);
    if (tool !== undefined) return { ...note, origin: "seen", tool };
    return { ...note, origin: heard === "" || lost || skimmed ? "unknown" : "nowhere" };
  });
  if (notes.length <= MOST_NOTES) return notes;
  const rank = (note: OriginNote) => (isFlagged(note) ? 0 : note.origin === "unknown" ? 1 : 2);
  return notes.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_NOTES);
}
