import type { RuleTest } from "./test.ts";

export interface Present {
  test: "present";
  operand: boolean;
}

export const present: RuleTest<Present> = {
  // It can be true of an absent value, so the model could escape it by stating an opinion.
  appliesTo: ({ origin }) => origin !== "model",
  read: (entry, _, test) => ({ test, operand: entry.boolean() ?? true }),
  revealing: false,
  shown: () => [],
  answer: ({ operand }, { kind }) => (kind !== "absent") === operand,
  answerAll: (_, values, allowing) => (values.length === 0 ? !allowing : undefined),
  follows: (known, { test, operand }) => known.test === test && known.operand === operand,
  most: ({ operand }) => (operand ? Infinity : 0),
  reach: ({ operand }) => (operand ? undefined : []),
  inside: ({ operand }, current) => [operand ? [current] : []],
  outside: ({ operand }, current) => [operand ? [] : [current]],
};
