import { another } from "./samples.ts";
import { type RuleTest, unbounded } from "./test.ts";

export interface MaxCount {
  test: "maxCount";
  operand: number;
}

/** Longer lists than this are not built as samples. */
const LONGEST_LIST = 500;

export const maxCount: RuleTest<MaxCount> = {
  appliesTo: ({ many }) => many,
  read: (entry, _, test) => ({ test, operand: entry.integer(1) ?? 0 }),
  revealing: false,
  shown: ({ operand }) => [operand],
  answer: (_, { kind }) => kind !== "absent",
  answerAll: ({ operand }, values, allowing) =>
    values.length === 0
      ? !allowing
      : values.length <= operand && values.some(({ kind }) => kind !== "absent"),
  follows: (known, { test, operand }) => known.test === test && known.operand <= operand,
  most: unbounded,
  reach: () => undefined,
  inside: (_, current) => [[current]],
  outside: ({ operand }, current) =>
    operand < LONGEST_LIST
      ? [Array.from({ length: operand + 1 }, (_, n) => another(current, n))]
      : [],
};
