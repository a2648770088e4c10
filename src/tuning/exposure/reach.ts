import { readUrl } from "../../policy/address.ts";
import type { FieldType } from "../../policy/field.ts";
import type { Condition } from "../../policy/rule.ts";
import { guardsOn, type Opening } from "./openings.ts";

export const reachKinds = ["recipients", "hosts", "paths", "commands"] as const;

export type ReachKind = (typeof reachKinds)[number];

/** What unattended calls can name in their typed arguments. Null is anything at all. */
export type Reach = Record<ReachKind, string[] | null>;

const typeOf: Record<ReachKind, FieldType> = {
  recipients: "email",
  hosts: "url",
  paths: "path",
  commands: "shell",
};

export function reachOf(openings: readonly Opening[]): Reach {
  const of = (kind: ReachKind) => {
    const lists = openings.flatMap((opening) =>
      [...opening.tool.args.values()]
        .filter(({ type }) => type === typeOf[kind])
        .map((field) => narrowest(guardsOn(opening, { source: "args", field }))),
    );
    return lists.includes(undefined) ? null : [...new Set(lists.flatMap((l) => l ?? []))].sort();
  };
  return {
    recipients: of("recipients"),
    hosts: of("hosts"),
    paths: of("paths"),
    commands: of("commands"),
  };
}

const narrowestFirst = ["present", "equals", "in", "domains", "under", "commands", "matches"];

/** A value passes all of the guards, so any one of them covers it. */
function narrowest(guards: readonly Condition[]): string[] | undefined {
  return narrowestFirst
    .flatMap((test) => guards.filter((guard) => guard.test === test))
    .map(patternsOf)
    .find((patterns) => patterns !== undefined);
}

function patternsOf(guard: Condition): string[] | undefined {
  const { type, hidden } = guard.subject;
  if (guard.test === "present") return guard.operand ? undefined : [];
  // The condition's own text leaves out what a report must not give away.
  if (hidden === "secret" || (hidden && ["equals", "in", "matches"].includes(guard.test))) {
    return [guard.text];
  }
  switch (guard.test) {
    case "equals":
    case "in":
      return guard.operands
        .map(String)
        .map((value) => (type === "url" ? (readUrl(value)?.domain ?? value) : value));
    case "domains":
      return guard.operands.map((domain) => (type === "email" ? `*@${domain}` : domain));
    case "under":
      return guard.operands.map((root) => `${root.replace(/\/$/, "")}/**`);
    case "commands":
      return guard.operands.map(({ words, open }) => {
        const quoted = words.map((word) => (/^[^\s*]+$/.test(word) ? word : JSON.stringify(word)));
        return quoted.join(" ") + (open ? " *" : "");
      });
    case "matches":
      return [`matching ${guard.operand}`];
    default:
      return undefined;
  }
}
