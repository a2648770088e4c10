import { expect, test } from "vitest";
import { withoutValue } from "../../src/files/settings-edit.ts";

test.each([
  ["[1,2]", [1], "[1]"],
  ["[1,2]", [0], "[2]"],
  ['{"a":1,}', ["a"], "{}"],
  ['{"a":1 /* , */ ,"b":2}', ["b"], '{"a":1 /* , */ }'],
  ["[1, // one\n2]", [1], "[1 // one\n]"],
  ["[ // one\n1, 2]", [0], "[ // one\n 2]"],
  ['{\r\n "a": 1, // one\r\n "b": 2\r\n}', ["b"], '{\r\n "a": 1 // one\r\n}'],
  ['{\n "a": 1,\n "b": 2, // two\n "c": 3\n}', ["b"], '{\n "a": 1, // two\n "c": 3\n}'],
  ['{"a":1}', ["b"], '{"a":1}'],
])("%j without %j keeps its comments and stays JSON", (text, path, left) => {
  expect(withoutValue(text, path)).toBe(left);
});
