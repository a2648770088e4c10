import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { exposureOf } from "../../src/analysis/exposure/exposure.ts";
import { mostPacked } from "../../src/analysis/exposure/packing.ts";
import { definePolicy } from "../../src/files/load-policy.ts";
import { askfirst, enterEmptyFolder, json } from "../cli/shell.ts";

const example = resolve("examples/policies/support-desk.yaml");
const usd = { type: "money", currency: "USD" };
const dollars = (amount, more = {}) => ({
  amount,
  currency: "USD",
  per: "agent",
  window: "24h",
  ...more,
});
const calls = (count, more = {}) => ({ calls: count, per: "agent", window: "24h", ...more });
const allow = (condition, ...budgets) => ({ if: condition, then: "allow", budgets });
const small = { amount: { max: 50 } };
const pay = (rules, more = {}) => ({
  class: "money",
  approvers: "lead",
  args: { who: "string", amount: usd },
  target: "who",
  rules,
  ...more,
});
const exposure = (budgets, tools, options) =>
  exposureOf(definePolicy({ version: 1, budgets, tools }), options);
const money = (budgets, tool, options) => exposure(budgets, { pay: tool }, options).money;

describe("money", () => {
  test.each([
    ["1h", 2400],
    ["7h", 400],
    ["24h", 100],
    ["30d", 100],
  ])("100 in a window of %s gives %d a day", (window, most) => {
    expect(money({ a: dollars(100, { window }) }, pay([allow(small, "a")]))).toEqual({ USD: most });
  });

  test.each(["run", "user", "target"])(
    "a budget per %s alone is unbounded, and is named",
    (per) => {
      const { money, unbounded } = exposure(
        { a: dollars(100, { per }) },
        { pay: pay([allow(small, "a")]) },
      );
      expect(money).toEqual({ USD: null });
      expect(unbounded[0]).toEqual({
        tool: "pay",
        rule: "pay#1",
        what: "money",
        currency: "USD",
        why: `a starts afresh for each ${per}, and no overall budget applies`,
      });
    },
  );

  test("a budget per target is bounded when the rule lists the targets", () => {
    const rule = allow({ ...small, "args.who": { in: ["a", "A", "b"] } }, "a");
    expect(money({ a: dollars(100, { per: "target" }) }, pay([rule]))).toEqual({ USD: 200 });
  });

  test("a cap bounds what the allowance does not", () => {
    const budgets = { a: dollars(50, { per: "target" }), cap: dollars(900, { exceeded: "block" }) };
    expect(money(budgets, pay([allow(small, "a")], { budgets: ["cap"] }))).toEqual({ USD: 900 });
  });

  test("rules with budgets of their own add up, and a shared budget counts once", () => {
    const budgets = { a: dollars(100), b: dollars(30) };
    const large = allow({ amount: { max: 500 } }, "b");
    const all = exposure(budgets, {
      one: pay([allow(small, "a"), large]),
      two: pay([allow(small, "a")]),
    });
    expect(all.tools.map((tool) => tool.money.USD)).toEqual([130, 100]);
    expect(all.money).toEqual({ USD: 130 });
  });

  test("a budget of calls bounds money through the largest call", () => {
    const below = allow({ amount: { below: 50 } }, "a");
    expect(money({ a: calls(3) }, pay([below]))).toEqual({ USD: 149.97 });
    const anySize = allow({ "args.who": { equals: "x" } }, "a");
    expect(money({ a: calls(3) }, pay([anySize]))).toEqual({ USD: null });
    const fence = { if: { amount: { above: 20 } }, then: "ask" };
    expect(money({ a: calls(3) }, pay([anySize, fence]))).toEqual({ USD: 60 });
  });

  test("a limit on each item bounds nothing without a limit on their number", () => {
    const args = { who: "string", "items[].price": usd };
    const each = (tests) =>
      money({ a: calls(2) }, pay([allow({ "args.items[].price": tests }, "a")], { args }));
    expect(each({ max: 10 })).toEqual({ USD: null });
    expect(each({ max: 10, maxCount: 4 })).toEqual({ USD: 80 });
  });

  test("a currency that the call picks is unbounded unless something pins it", () => {
    const args = {
      who: "string",
      code: "string",
      amount: { type: "money", currency: { from: "code" } },
    };
    const tool = (budget) => pay([allow({ "args.who": { equals: "x" } }, budget)], { args });
    expect(money({ a: calls(1) }, tool("a"))).toEqual({ "*": null });
    expect(money({ a: dollars(700, { currency: "JPY" }) }, tool("a"))).toEqual({ JPY: 700 });
  });

  test("a money tool with no amount is unbounded once it can run unattended", () => {
    const tool = (rules) => pay(rules, { args: { who: "string" } });
    expect(money({ a: calls(1) }, tool([allow({ "args.who": { equals: "x" } }, "a")]))).toEqual({
      "*": null,
    });
    expect(money({}, tool([]))).toEqual({});
  });

  test("an amount that is a fact bounds nothing, unless facts are trusted", () => {
    const tool = pay([allow(small, "a")], {
      args: { who: "string" },
      facts: { total: usd },
      amount: "facts.total",
    });
    expect(money({ a: dollars(100) }, tool)).toEqual({ USD: null });
    expect(money({ a: dollars(100) }, tool, { trustFacts: true })).toEqual({ USD: 100 });
  });

  test("a tool that always asks moves nothing", () => {
    expect(money({ a: dollars(100) }, pay([allow(small, "a")], { decision: "ask" }))).toEqual({
      USD: 0,
    });
  });

  test("rules for other agents are left out when an agent is named", () => {
    const rules = ["a", "b"].map((name) => allow({ ...small, agent: { equals: name } }, name));
    const budgets = { a: dollars(100), b: dollars(30) };
    expect(money(budgets, pay(rules))).toEqual({ USD: 130 });
    expect(money(budgets, pay(rules), { agent: "b" })).toEqual({ USD: 30 });
  });
});

test("a budget of money bounds calls only if each call must move some", () => {
  const most = (amount) =>
    exposure({ a: dollars(100) }, { pay: pay([allow({ amount }, "a")]) }).calls;
  expect(most({ max: 50 })).toBeNull();
  expect(most({ min: 7, max: 50 })).toBe(14);
});

test("reach lists what the rules let through, and null for an argument that none tests", () => {
  const tool = (args, condition) => ({
    class: "production",
    approvers: "lead",
    args,
    rules: [allow(condition, "a")],
  });
  const mail = { to: "email", bcc: { type: "email", optional: true } };
  const { tools, reach } = exposure(
    { a: calls(5) },
    {
      mail: tool(mail, { recipients: { domains: ["in.example"] } }),
      leaky: tool(mail, { "args.to": { domains: ["in.example"] } }),
      fetch: tool({ url: "url" }, { "args.url": { domains: ["*.docs.example"] } }),
      write: tool({ path: "path" }, { "args.path": { under: ["/srv/askfirst-out"] } }),
      run: tool({ line: "shell" }, { "args.line": { commands: ["git log *"] } }),
    },
  );
  expect(tools[0].reach.recipients).toEqual(["*@in.example"]);
  expect(reach).toEqual({
    recipients: null,
    hosts: ["*.docs.example"],
    paths: ["/srv/askfirst-out/**"],
    commands: ["git log *"],
  });
});

test("packing finds a best mix that no single budget shows, exactly", () => {
  const big = 999_999_999_999_999n;
  const pairs = [
    [1n, 1n, 0n],
    [0n, 1n, 1n],
    [1n, 0n, 1n],
  ].map((uses) => ({ uses, capacity: big }));
  expect(mostPacked([1n, 1n, 1n], pairs)).toBe((big * 3n) / 2n);
  expect(mostPacked([1n, 1n], [{ uses: [1n, 0n], capacity: 5n }])).toBeUndefined();
});

describe("the command", () => {
  test("prints the total, and names what is unbounded", async () => {
    expect((await json("policy exposure", example)).money).toEqual({ USD: 300 });
    const { stdout } = await askfirst("policy exposure", example);
    expect(stdout).toContain("300 USD");
    expect(stdout).toContain("recipients: *@books.example");
    expect(stdout).toContain("refund_order, rule goodwill, calls: ");
  });

  test.each([
    ["300", 0],
    ["299.99", 1],
    ["0", 1],
    ["usd=300", 0],
    ["300 USD", 0],
    ["EUR=1000", 1],
    ["1,000", 2],
    ["1.000", 2],
  ])("--max-money %s exits %d", async (limit, code) => {
    expect((await askfirst("policy exposure --max-money", limit, example)).code).toBe(code);
  });

  test("fails any limit when money is unbounded", async () => {
    enterEmptyFolder();
    const budgets = { a: dollars(1, { per: "run" }) };
    writeFileSync(
      "askfirst.yaml",
      JSON.stringify({ version: 1, budgets, tools: { pay: pay([allow(small, "a")]) } }),
    );
    const { code, stderr } = await askfirst("policy exposure --max-money 1000000");
    expect([code, stderr]).toEqual([1, expect.stringContaining("unbounded in USD")]);
  });
});
