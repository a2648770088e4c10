import { typeOf } from "../argument-types/index.ts";
import type { Entry } from "../read/entry.ts";
import type { Condition, OnSubject } from "../rule.ts";
import { compare } from "./compare.ts";
import type { RuleTest, TestPlace } from "./test.ts";

/** An amount of money is in minor units. */
export interface Order {
  test: "min" | "max" | "above" | "below";
  operand: number;
}

/** Which way the numbers that pass lie, and whether the bound itself is left out. */
const sides = {
  min: { sign: 1, open: false },
  above: { sign: 1, open: true },
  max: { sign: -1, open: false },
  below: { sign: -1, open: true },
};

export function isOrder(condition: Condition): condition is Order & OnSubject {
  return condition.test in sides;
}

export function isWithin(value: number, { test, operand }: Order): boolean {
  const { sign, open } = sides[test];
  return value === operand ? !open : sign * value > sign * operand;
}

export function readNumber(entry: Entry, { subject, currency }: TestPlace): number | undefined {
  if (currency !== undefined) return entry.money(currency);
  const number = entry.number();
  if (subject.kind !== "confidence" || number === undefined) return number;
  return number >= 0 && number <= 1 ? number : entry.expected("from 0 to 1", "Write 0.6 for 60%.");
}

/** The least move towards the numbers that pass. */
const stepOf = ({ test, subject }: Order & OnSubject) =>
  sides[test].sign * (subject.kind === "confidence" ? 0.01 : 1);

export const order: RuleTest<Order> = {
  appliesTo: (subject) => typeOf(subject).compares.includes("order"),
  read: (entry, place, test) => ({ test, operand: readNumber(entry, place) ?? 0 }),
  revealing: false,
  shown: ({ operand }) => [operand],
  answer: (condition, value, allowing) =>
    compare(condition, value, allowing, (each) =>
      typeof each === "number" ? isWithin(each, condition) : undefined,
    ),
  follows: (known, wanted) =>
    isOrder(known) &&
    sides[known.test].sign === sides[wanted.test].sign &&
    (isWithin(known.operand, wanted) ||
      (known.operand === wanted.operand && known.test === wanted.test)),
  most({ test, operand }) {
    if (test === "below") return Math.max(0, operand - 1);
    return test === "max" ? operand : Infinity;
  },
  reach: () => undefined,
  inside: (own) => [[own.operand + (sides[own.test].open ? stepOf(own) : 0)]],
  outside(own) {
    const nearest = [own.operand - (sides[own.test].open ? 0 : stepOf(own))];
    return own.test === "max" ? [nearest, [(Math.abs(own.operand) + 1) * 100]] : [nearest];
  },
};
