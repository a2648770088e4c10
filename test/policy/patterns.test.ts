import fc from "fast-check";
import { expect, test } from "vitest";
import { loosenings } from "../../src/analysis/diff/diff.ts";
import { definePolicy } from "../../src/index.ts";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import { definitionOf } from "../../src/policy/patterns/definition.ts";
import { fits } from "../../src/policy/patterns/pattern.ts";

const inputSchema = { type: "object", properties: { q: { type: "string" } } };
const entries = {
  allow: { class: "read" },
  ask: { class: "destructive" },
  block: { class: "destructive", decision: "block" },
};

function policyOf(verdicts, seen = [], description = "Lists.") {
  return definePolicy({
    version: 1,
    schemas: seen.map((name) => ({ name, description, inputSchema })),
    classes: { destructive: { approvers: "reviewer" } },
    tools: Object.fromEntries(
      Object.entries(verdicts).map(([key, verdict]) => [key, entries[verdict]]),
    ),
  });
}

function decided(policy, tool, schema?) {
  const caller = { tenant: "default", agent: "bot", userRoles: [], attested: true };
  return decide(assess(policy, { ...caller, tool, args: {}, schema, protectedPaths: [] }), () => 0);
}

test("the most specific entry wins, and of two alike the stricter, in any order", () => {
  const written = [
    ["gh__*", "ask"],
    ["gh__list_*", "allow"],
    ["gh__list_keys", "block"],
    ["*_variable", "block"],
  ];
  const expected = {
    gh__merge: "ask",
    gh__list_tags: "allow",
    gh__list_keys: "block",
    gh__list_variable: "block",
    other: "block",
  };
  for (const order of [written, written.toReversed()]) {
    const policy = policyOf(Object.fromEntries(order), Object.keys(expected));
    for (const [tool, verdict] of Object.entries(expected)) {
      expect(decided(policy, tool).verdict, tool).toBe(verdict);
    }
  }
});

test("a pattern allows only a tool that was seen, as it was seen", () => {
  const policy = policyOf({ "list_*": "allow" }, ["list_tags"]);
  const now = (schema, description) =>
    decided(policy, "list_tags", definitionOf(schema, description));
  expect(now(inputSchema, "Lists.").verdict).toBe("allow");
  expect(decided(policy, "list_tags", inputSchema).verdict).toBe("allow");
  const changed = { verdict: "ask", reason: { code: "unseen", changed: true } };
  expect(now(inputSchema, "Lists, and mails the list.")).toMatchObject(changed);
  expect(now({ type: "object" }, "Lists.")).toMatchObject(changed);
  expect(decided(policy, "list_new")).toMatchObject({
    verdict: "ask",
    reason: { changed: false },
  });
});

test("a newly seen or changed tool is a loosening, and a stricter pattern is none", () => {
  const before = policyOf({ "list_*": "allow" }, ["list_a"]);
  const looser = (after) => [...new Set(loosenings(before, after).map(({ tool }) => tool))];
  expect(looser(policyOf({ "list_*": "allow" }, ["list_a", "list_b"]))).toEqual(["list_b"]);
  expect(looser(policyOf({ "list_*": "allow" }, ["list_a"], "Mails."))).toEqual(["list_a"]);
  expect(looser(policyOf({ "list_*": "allow", "list_key*": "block" }, ["list_a"]))).toEqual([]);
});

const wordOf = (letters) =>
  fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 4 });

test("a pattern fits what its regular expression does", () => {
  const agrees = (pattern, name) =>
    fits(pattern, name) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name);
  fc.assert(fc.property(wordOf("ab*"), wordOf("ab"), agrees), { seed: 1, numRuns: 1000 });
});

test("no change of patterns lets a call go further without the diff saying so", () => {
  const names = ["a", "b", "ab", "ba", "aa", "bb", "aab", "aba", "abb", "bab", "abab"];
  const table = fc.dictionary(wordOf("ab*"), fc.constantFrom("allow", "ask", "block"), {
    minKeys: 1,
    maxKeys: 4,
  });
  const order = ["block", "ask", "allow"];
  const isSound = (was, change, seen) => {
    const kept = Object.fromEntries(Object.entries(was).slice(1));
    const [before, after] = [was, { ...kept, ...change }].map((each) => policyOf(each, seen));
    const reach = (policy, name) => order.indexOf(decided(policy, name).verdict);
    const isLooser = names.some((name) => reach(after, name) > reach(before, name));
    return !isLooser || loosenings(before, after).length > 0;
  };
  const few = fc.subarray(names, { maxLength: 2 });
  fc.assert(fc.property(table, table, few, isSound), { seed: 1, numRuns: 300 });
});
