import type { Value } from "../argument-types/type.ts";
import type { TypedCall } from "../decide/read-call.ts";
import type { Verdict } from "../decision.ts";
import type { Signature } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import type { Condition, OnSubject, Scalar, Subject } from "../rule.ts";

/** Yes, no, or in doubt. */
export type Answer = boolean | undefined;

/** Where in a rule a test stands. */
export interface TestPlace {
  tool: Signature;
  subject: Subject;
  verdict: Verdict;
  currency: string | undefined;
}

/** Values for one subject. An empty list leaves the subject out. */
export type Sample = Scalar[];

/** What must hold around a call: its values come from a source, or another value is this one. */
export type Setting = { source: string } | { ref: string; value: Scalar };

/** All that the gate and its tools know of one test. `Own` is the test with its operands. */
export interface RuleTest<Own extends { test: string }> {
  appliesTo(subject: Subject): boolean;
  read(entry: Entry, place: TestPlace, name: Own["test"]): Own | undefined;
  /** When it matches, its operand gives the value away. */
  revealing: boolean;
  /** Its operands, for people. */
  shown(condition: Own): readonly Scalar[];

  /** It reads more of the call than its subject, so no value passes or fails by itself. */
  needsCall?: true;
  /** For one value that is not unreadable. */
  answer(condition: Own & OnSubject, value: Value, allowing: boolean, typed?: TypedCall): Answer;
  /** For the values together, if that does not follow from each one's answer. */
  answerAll?(
    condition: Own & OnSubject,
    values: readonly Value[],
    allowing: boolean,
    typed?: TypedCall,
  ): Answer;

  /** A proof that whatever passes `known` passes this test too. False means that none was found. */
  follows(known: Condition, condition: Own & OnSubject, verdict: Verdict): boolean;
  /** The greatest number that passes, for `exposure`. */
  most(condition: Own): number;
  /** Patterns that cover all that passes, for `exposure`. Undefined if there are none. */
  reach(condition: Own & OnSubject): string[] | undefined;

  /** Values that may pass, those at its very edge first. `current` is the call's own. */
  inside(condition: Own & OnSubject, current: Scalar): Sample[];
  /** Values just past it. They are built to miss it, without asking `answer`. */
  outside(condition: Own & OnSubject, current: Scalar): Sample[];
  /** For a test that `needsCall`: the setting in which `current` passes, and `outside` does not. */
  setting?(condition: Own & OnSubject, current: Scalar): Setting;
  /** Values that must not pass, dressed as one that does, by the name of the trick. */
  disguises?(condition: Own & OnSubject, allowed: string): Record<string, string>;
}

export function readEach<T>(entry: Entry, read: (item: Entry) => T | undefined): T[] {
  if (entry.items().length === 0)
    entry.fail(`${entry.label} is empty.`, "List at least one value.");
  if (typeof entry.value === "string" && entry.value.includes(",")) {
    entry.fail(`${entry.label} is one text with a comma in it.`, "Write a list: [first, second].");
    return [];
  }
  return entry.items().flatMap((item) => read(item) ?? []);
}

export const unbounded = (): number => Infinity;
