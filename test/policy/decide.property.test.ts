import fc from "fast-check";
import { expect, test } from "vitest";
import { definePolicy } from "../../src/files/load-policy.ts";
import { naiveDecide } from "./naive.ts";
import { run } from "./setup.ts";

const pick = fc.constantFrom;
const some = (values) => fc.subarray(values, { minLength: 1 });
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const rarely = (arbitrary, otherwise) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: otherwise, weight: 14 });
const oneKey = (choices) =>
  fc.oneof(...Object.entries(choices).map(([key, of]) => of.map((value) => ({ [key]: value }))));

const words = ["a", "b", "ab"];
const bounds = (of) => oneKey({ min: of, max: of, above: of, below: of });
const onWords = { equals: pick(...words), in: some(words), notIn: some(words) };
const onText = oneKey({ ...onWords, present: fc.boolean(), matches: pick("a", "a.*", ".") });
const onList = oneKey({ ...onWords, has: pick(...words), maxCount: pick(1, 2) });
const subjects = {
  amount: bounds(pick(0, 20, 50, 50.01)).map((tests) => ({ ...tests, currency: "USD" })),
  recipients: oneKey({ domains: some(["in.example", "*.in.example"]), maxCount: pick(1, 2) }),
  target: oneKey(onWords),
  agent: onText,
  tenant: onText,
  "user.roles": onList,
  "facts.ticket": onText,
  "args.note": onText,
  "args.tags": onList,
};
const conditions = (choices) =>
  fc.array(oneKey(choices), { minLength: 1, maxLength: 2 }).map((all) => Object.assign(...all));

const hourly = { per: "agent", window: "1h" };
const budgets = {
  calls: { ...hourly, calls: 2 },
  dollars: { ...hourly, amount: 100, currency: "USD" },
  perTarget: { ...hourly, per: "target", amount: 60, currency: "USD" },
  callCap: { ...hourly, calls: 3, exceeded: "block" },
  dollarCap: { ...hourly, amount: 150, currency: "USD", exceeded: "block" },
};
const allowRule = fc.record({
  if: conditions(subjects),
  then: pick("allow"),
  budgets: some(["calls", "dollars", "perTarget"]),
});
const tightRule = fc.record({
  if: conditions({ ...subjects, confidence: bounds(pick(0.5, 0.9)) }),
  then: pick("ask", "ask", "block"),
});
const signature = {
  approvers: "lead",
  args: {
    id: "string",
    price: { type: "money", currency: { from: "code" } },
    code: "string",
    to: "email",
    cc: { type: "email", optional: true },
    note: { type: "string", optional: true },
    tags: { type: "list", optional: true },
  },
  facts: { ticket: { type: "string", optional: true } },
  target: "id",
};
const documents = fc
  .record({
    class: pick("read", "write-internal", "money", "identity"),
    decision: rarely(pick("ask", "block"), pick(undefined)),
    budgets: fc.subarray(Object.keys(budgets), { maxLength: 2 }),
    rules: fc.array(fc.oneof(allowRule, allowRule, tightRule), { maxLength: 5 }),
  })
  .map((tool) => ({ version: 1, budgets, tools: { t: { ...signature, ...tool } } }));

const address = rarely(pick("nobody"), pick("p@in.example", "p@x.in.example", "p@out.example"));
const calls = fc.record({
  args: fc
    .tuple(
      fc.record({
        id: pick("a", " A ", "b", "c"),
        price: rarely(pick(-1, "20", 0.001, null), pick(0, 19.99, 20, 50, 50.01, 70)),
        code: rarely(pick("EUR"), pick("USD")),
        to: address,
        cc: maybe(fc.array(address, { maxLength: 2 })),
        note: pick(undefined, null, ...words),
        tags: maybe(some(words)),
      }),
      rarely(pick({ stray: 1 }), pick({})),
    )
    .map((parts) => JSON.parse(JSON.stringify(Object.assign({}, ...parts)))),
  agent: pick(...words),
  tenant: pick(...words),
  userRoles: fc.subarray(words),
  facts: maybe(fc.record({ ticket: pick(...words) })),
  attested: fc.boolean(),
  confidence: maybe(pick(0, 0.5, 1)),
  used: fc.record({
    calls: pick(0, 0, 1, 2),
    dollars: pick(0, 0, 5000, 8001),
    perTarget: pick(0, 0, 1000, 4000),
    callCap: pick(0, 0, 2, 3),
    dollarCap: pick(0, 0, 10_000),
  }),
});

/** Runs `check` on 20 calls under each of 500 policies. */
function forAllCalls(check) {
  const manyCalls = fc.array(calls, { minLength: 20, maxLength: 20 });
  const property = fc.property(documents, manyCalls, (document, all) => {
    const policy = definePolicy(document);
    for (const call of all) check(document, policy, call);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
}

function outcome(policy, { args, ...extra }) {
  const { verdict, charges, reason } = run(policy, "t", args, extra);
  return { verdict, charged: charges.map(({ budget }) => budget).sort(), reason };
}

test("decide agrees with a naive interpreter on the verdict and the charges", () => {
  const seen = new Map();
  forAllCalls((document, policy, call) => {
    const { reason, ...decided } = outcome(policy, call);
    expect(decided).toEqual(naiveDecide(document, call, call.used));
    const kind = `${decided.verdict} ${reason.code}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
  });
  // The comparison means little unless every way of deciding comes up often.
  const often = [...seen].filter(([, count]) => count >= 30).map(([kind]) => kind);
  expect(often.sort()).toEqual([
    "allow rule",
    "allow score",
    "ask allowance_exceeded",
    "ask rule",
    "ask score",
    "ask tool_decision",
    "block cap_exceeded",
    "block currency_not_capped",
    "block invalid_arguments",
    "block rule",
    "block tool_decision",
  ]);
});

test("neither the model's opinion nor an unattested claim loosens a decision", () => {
  const strictness = (policy, call) =>
    ["allow", "ask", "block"].indexOf(outcome(policy, call).verdict);
  forAllCalls((_, policy, call) => {
    const host = call.attested ? {} : { facts: undefined, userRoles: [] };
    const silent = { ...call, ...host, confidence: undefined };
    expect(strictness(policy, call)).toBeGreaterThanOrEqual(strictness(policy, silent));
  });
});
