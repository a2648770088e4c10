import { expect, test } from "vitest";
import { compilePolicy } from "../../src/policy/compile/compile.ts";
import { errorsOf, oneTool, run, usd } from "../policy/setup.ts";

const optional = (type) => ({ ...(typeof type === "string" ? { type } : type), optional: true });
const refund = (tests, then = "allow") => ({
  class: then === "allow" ? "money" : "read",
  args: { customer: "string", amount: usd },
  facts: {
    owner: optional("string"),
    total: optional({ type: "money", currency: { from: "currency" } }),
    currency: optional("string"),
    cost: optional("number"),
    members: optional("list"),
  },
  target: "customer",
  rules: [{ if: tests, then, ...(then === "allow" && { budgets: ["room"] }) }],
});
const upToCost = {
  "args.amount": { max: { ref: "facts.total" } },
  "args.customer": { equals: { ref: "facts.owner" } },
};
const order = { owner: "c_1", total: 80.1, currency: "USD" };

test.each([
  ["allow", { customer: "c_1", amount: 80.1 }, { facts: order }],
  ["ask", { customer: "c_1", amount: 80.11 }, { facts: order }],
  ["ask", { customer: "c_2", amount: 1 }, { facts: order }],
  ["ask", { customer: "C_1", amount: 1 }, { facts: order }],
  ["ask", { customer: "c_1", amount: 1 }, { facts: order, attested: false }],
  ["ask", { customer: "c_1", amount: 1 }, { facts: { ...order, currency: "EUR" } }],
  ["ask", { customer: "c_1", amount: 1 }, { facts: { owner: "c_1" } }],
  ["ask", { customer: "", amount: 1 }, { facts: { ...order, owner: "" } }],
])("a refund up to the order's cost, to its owner: %s %j %j", (verdict, args, extra) => {
  const policy = oneTool(refund(upToCost));
  expect(policy.warnings).toEqual([]);
  expect(run(policy, "t", args, extra).verdict).toBe(verdict);
});

test.each([
  [{ "args.customer": { equals: { ref: "user.id" } } }, { user: "ana" }, { user: "bo" }],
  [
    { target: { in: { ref: "facts.members" } } },
    { facts: { members: ["x", "ana"] } },
    { facts: { members: [] } },
  ],
  [
    { amount: { above: 0, max: { ref: "facts.cost" } } },
    { facts: { cost: 5 } },
    { facts: { cost: 4.99 } },
  ],
])("%j", (tests, passing, failing) => {
  const policy = oneTool(refund(tests));
  const verdict = (extra) => run(policy, "t", { customer: "Ana", amount: 5 }, extra).verdict;
  expect([verdict(passing), verdict(failing), verdict({})]).toEqual(["allow", "ask", "ask"]);
  expect(verdict({ ...passing, attested: false })).toBe("ask");
});

test("an ask rule matches when the other value is missing or not attested", () => {
  const policy = oneTool(refund({ amount: { above: { ref: "facts.total" } } }, "ask"));
  const verdict = (extra) => run(policy, "t", { customer: "c", amount: 5 }, extra).verdict;
  expect([{ facts: order }, {}, { facts: order, attested: false }].map(verdict)).toEqual([
    "allow",
    "ask",
    "ask",
  ]);
});

test.each([
  [{ "args.customer": { equals: "facts.owner" } }, "equals: { ref: facts.owner }"],
  [{ "args.customer": { equals: "$user.id" } }, "equals: { ref: user.id }"],
  [{ "args.customer": { equals: "{{ facts.owner }}" } }, "equals: { ref: facts.owner }"],
  [{ "args.customer": { equals: { "facts.owner": null } } }, "equals: { ref: facts.owner }"],
  [{ "args.customer": { in: ["facts.members"] } }, "in: { ref: facts.members }"],
  [{ "args.amount": { max: "facts.total" } }, "max: { ref: facts.total }"],
  [{ "args.amount": { max: { ref: "facts.totl" } } }, "facts.total"],
  [{ "args.amount": { max: { ref: "facts.owner" } } }, "of type money"],
  [{ "args.amount": { max: { ref: "args.amount" } } }, "facts"],
  [{ "args.customer": { equals: { ref: "facts.members" } } }, "Use in"],
  [{ tenant: { equals: { ref: "facts.owner" } } }, "Test an argument"],
])("%j is an error that shows the fix", (tests, fix) => {
  expect(errorsOf(() => oneTool(refund(tests)))).toMatchObject([
    { fix: expect.stringContaining(fix) },
  ]);
});

test("a stored policy with text that looks like a reference still opens, and means that text", () => {
  const rules = [{ if: { "args.a": { equals: "facts.json" } }, then: "block" }];
  const policy = compilePolicy({
    version: 1,
    tools: { t: { class: "read", args: { a: "string" }, rules } },
  });
  expect(run(policy, "t", { a: "facts.json" }).verdict).toBe("block");
});
