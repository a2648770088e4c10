import fc from "fast-check";
import { expect, test } from "vitest";
import { loadPolicy } from "../../src/files/load-policy.ts";
import { examplePath, oneTool, run, usd } from "./setup.ts";

const properties = {
  amount: { type: "number", maximum: 1000 },
  n: { type: "integer", minimum: 1 },
  env: { type: "string", enum: ["dev", "prod"] },
  code: { type: "string", pattern: "^[A-Z]+$" },
  tags: { type: "array", items: { type: "string" } },
  to: {},
  force: { type: "boolean" },
};
const policyWith = (...rules) =>
  oneTool(
    {
      schema: { type: "object", properties, required: ["env"] },
      args: { amount: usd, to: { type: "email", optional: true } },
      rules,
    },
    { budgets: { small: { amount: 20, currency: "USD", per: "agent", window: "1h" } } },
  );
const about = ({ warnings }) =>
  warnings.map(({ message }) => message).filter((message) => message.startsWith("The rule"));
const [allow, ask, block] = ["allow", "ask", "block"].map((then) => (when, more) => ({
  if: when,
  then,
  ...more,
}));

test.each([
  ["never match", ask({ amount: { min: 100, max: 50 } })],
  ["never match", block({ amount: { below: 0 } })],
  ["never match", block({ amount: { above: 1000 } })],
  ["never match", ask({ amount: { above: 10 }, "args.amount": { below: 10.01 } })],
  ["never match", allow({ amount: { max: 5, currency: "EUR" } })],
  ["never match", ask({ "args.n": { above: 1, below: 2 } })],
  ["never match", ask({ "args.n": { in: [1, 2], min: 3 } })],
  ["never match", ask({ confidence: { above: 1 } })],
  ["never match", block({ "args.env": { equals: "production" } })],
  ["never match", block({ "args.env": { matches: "prod.+" } })],
  ["never match", block({ "args.env": { notIn: ["dev", "prod"] } })],
  ["never match", block({ "args.code": { equals: "abc" } })],
  ["never match", ask({ "args.code": { present: false, equals: "A" } })],
  ["never match", allow({ recipients: { in: ["a@x.example"], domains: ["y.example"] } })],
  ["never match", ask({ cel: "1 > 2" })],
  ["is required", ask({ "args.env": { present: false } })],
  ["schema excludes", block({ "args.env": { in: ["dev", "prd"] } })],
  ["no wildcard", block({ agent: { in: ["bot-*"] } })],
  ["never allows", allow({ amount: { max: 50 } }), ask({})],
  ["never allows", allow({ amount: { max: 50 } }), ask({ amount: { min: 0 } })],
  ["never allows", allow({ "args.n": { in: [3, 4] } }), block({ "args.n": { above: 2 } })],
  [
    "never allows",
    allow({ "args.n": { in: [3, 4] } }),
    ...[3, 4].map((equals) => ask({ "args.n": { equals } })),
  ],
  [
    "never allows",
    allow({ recipients: { domains: ["a.x.example"] } }),
    ask({ recipients: { domains: ["*.x.example"] } }),
  ],
  ["never asks", ask({ amount: { above: 500 } }), block({ amount: { above: 100 } })],
  ["above the budget", allow({ amount: { min: 30 } }, { budgets: ["small"] })],
])("warns of %s: %j %j", (words, ...rules) => {
  expect(about(policyWith(...rules))).toEqual([expect.stringContaining(words)]);
});

test.each([
  [ask({ amount: { min: 50, max: 50 } })],
  [ask({ "args.tags": { in: ["a"], notIn: ["a"] } })],
  [ask({ "args.force": { notIn: [true, false] } })],
  [allow({ amount: { max: 50 } }), ask({ amount: { above: 49.99 } })],
  [allow({ amount: { max: 50 } }), ask({ amount: { max: 60 }, "args.force": { equals: true } })],
  [allow({ amount: { max: 50 } }), ask({ "args.n": { min: 1 } })],
])("does not warn of rules that can decide: %j %j", (...rules) => {
  expect(about(policyWith(...rules))).toEqual([]);
});

test("no call is decided by a rule that is said never to decide", () => {
  const small = fc.integer({ min: 1, max: 3 });
  const some = fc.uniqueArray(small, { minLength: 1 });
  const all = {
    min: small,
    max: small,
    above: small,
    below: small,
    in: some,
    notIn: some,
    present: fc.boolean(),
  };
  const tests = fc
    .subarray(Object.entries(all), { minLength: 1, maxLength: 2 })
    .chain((chosen) => fc.record(Object.fromEntries(chosen)));
  const when = fc.record({ amount: tests, "args.n": tests }, { requiredKeys: [] });
  const rule = fc.record({ if: when, then: fc.constantFrom("allow", "ask", "block") });
  const calls = [0, 1, 1.5, 2, 2.5, 3, 4].flatMap((amount) =>
    [{}, { n: 1 }, { n: 2 }, { n: 3 }, { n: 4 }].map((n) => ({ amount, env: "dev", ...n })),
  );
  const holds = fc.property(fc.array(rule, { minLength: 2, maxLength: 3 }), (rules) => {
    const policy = policyWith(...rules);
    const deciding = new Set(calls.map((args) => run(policy, "t", args).reason.rule));
    const named = about(policy).map((message) => message.split('"')[1]);
    expect(named.filter((id) => deciding.has(id))).toEqual([]);
  });
  fc.assert(holds, { numRuns: 150 });
});

test.each([
  "mcp__github__*",
  "get_.*",
  "Read|Grep",
  "Bash(git:*)",
  "a, b",
  "mcp__github",
  "t\u200b",
])("warns of the tool name %s", (name) => {
  const { warnings } = oneTool(
    {},
    { budgets: { room: undefined }, tools: { [name]: { class: "read" } } },
  );
  expect(warnings.map(({ path }) => path)).toEqual([["tools", name]]);
});

test("the example policy has no warning", async () => {
  expect((await loadPolicy(examplePath)).warnings).toEqual([]);
});
