import { readUrl } from "../address.ts";
import { typeOf } from "../argument-types/index.ts";
import type { Entry } from "../read/entry.ts";
import type { Condition, OnSubject, Scalar, Subject } from "../rule.ts";
import { normalForm } from "../target.ts";
import { compare } from "./compare.ts";
import { readNumber } from "./order.ts";
import { alone, alsoAmong, another, stranger } from "./samples.ts";
import { type Answer, type RuleTest, readEach, type TestPlace, unbounded } from "./test.ts";

/** Operands are in the form of the values: minor units, bare addresses, a target's normal form. */
export interface Identity {
  test: "equals" | "in" | "notIn" | "has";
  operands: readonly Scalar[];
}

export function isListing(
  condition: Condition,
): condition is Condition & { test: "equals" | "in" } {
  return condition.test === "equals" || condition.test === "in";
}

function readOperand(entry: Entry, place: TestPlace): Scalar | undefined {
  const { subject, currency } = place;
  if (subject.kind === "confidence") return readNumber(entry, place);
  const operand = typeOf(subject).operand(entry, currency);
  return operand !== undefined && subject.kind === "target" ? normalForm(String(operand)) : operand;
}

/** A tool may well take "7" for 7, so a match across types is in doubt. */
function isAmong({ operands, subject }: Identity & OnSubject, given: Scalar): Answer {
  const value = subject.kind === "target" ? normalForm(String(given)) : given;
  if (operands.includes(value)) return true;
  const alike = (operand: Scalar) => typeof operand !== typeof value && `${operand}` === `${value}`;
  return operands.some(alike) ? undefined : false;
}

function noneOf({ operands, subject }: Identity & OnSubject): Scalar[] {
  const [first] = operands;
  const candidates =
    typeof first === "string"
      ? [stranger(subject), another(first, 1)]
      : [typeof first === "boolean" ? !first : Math.max(...operands.map(Number)) + 1];
  const folded = operands.map((operand) => String(operand).toLowerCase());
  return candidates.filter((value) => !folded.includes(String(value).toLowerCase()));
}

const isComparable = (subject: Subject) => typeOf(subject).compares.includes("identity");

export const oneOf: RuleTest<Identity> = {
  appliesTo: isComparable,
  read: (entry, place, test) => ({
    test,
    operands: readEach(entry, (item) => readOperand(item, place)),
  }),
  revealing: true,
  shown: ({ operands }) => operands,
  answer: (condition, value, allowing) =>
    compare(condition, value, allowing, (each) => isAmong(condition, each)),
  follows: (known, { operands }) =>
    isListing(known) && known.operands.every((value) => operands.includes(value)),
  most: ({ operands }) => Math.max(...operands.map(Number)),
  reach: ({ operands, subject }) =>
    operands.map(String).map((each) => (subject.type === "url" && readUrl(each)?.domain) || each),
  inside: ({ operands }) => alone(operands.slice(0, 20)),
  outside: (condition, current) => alsoAmong(noneOf(condition), condition.subject, current),
};

export const equals: RuleTest<Identity> = {
  ...oneOf,
  read(entry, place, test) {
    const operand = readOperand(entry, place);
    return operand === undefined ? undefined : { test, operands: [operand] };
  },
};

export const notIn: RuleTest<Identity> = {
  ...oneOf,
  // It is true of an absent value, so the model could escape it by stating an opinion.
  appliesTo: (subject) => isComparable(subject) && subject.origin !== "model",
  revealing: false,
  answer: (condition, value, allowing) =>
    compare(condition, value, allowing, (each) => {
      const among = isAmong(condition, each);
      return among === undefined ? undefined : !among;
    }),
  follows: (known, { test, operands }) =>
    known.test === test && operands.every((value) => known.operands.includes(value)),
  most: unbounded,
  reach: () => undefined,
  inside: (condition, current) => alone([current, ...noneOf(condition)]),
  outside: ({ operands, subject }, current) => alsoAmong(operands.slice(0, 5), subject, current),
};

export const has: RuleTest<Identity> = {
  ...equals,
  appliesTo: (subject) => isComparable(subject) && subject.many,
  answerAll: (condition, values, allowing) =>
    allowing ? values.some((value) => oneOf.answer(condition, value, true)) : undefined,
  follows: notIn.follows,
  most: unbounded,
  reach: () => undefined,
  outside: (condition) => [[], ...alone(noneOf(condition))],
};
