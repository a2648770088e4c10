import type { FieldType } from "../../policy/argument-types/index.ts";
import type { Condition } from "../../policy/rule.ts";
import { testOf } from "../../policy/rule-tests/index.ts";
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

/** Any other test comes after these. */
const narrowestLast = ["matches", "commands", "under", "domains", "in", "equals", "present"];

/** A value passes all of the guards, so any one of them covers it. */
function narrowest(guards: readonly Condition[]): string[] | undefined {
  return guards
    .toSorted((a, b) => narrowestLast.indexOf(b.test) - narrowestLast.indexOf(a.test))
    .map(patternsOf)
    .find((patterns) => patterns !== undefined);
}

function patternsOf(guard: Condition): string[] | undefined {
  const { reach, revealing } = testOf(guard);
  const { hidden } = guard.subject;
  const patterns = reach(guard);
  // The condition's own text leaves out what a report must not give away.
  return patterns?.length && (hidden === "secret" || (hidden && revealing))
    ? [guard.text]
    : patterns;
}
