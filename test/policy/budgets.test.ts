import { describe, expect, test } from "vitest";
import { oneTool, run, usd } from "./setup.ts";

const calls = (per, more) => ({ calls: 2, per, window: "1h", ...more });
const dollars = (amount, more) => ({
  amount,
  currency: "USD",
  per: "agent",
  window: "1d",
  ...more,
});
const charged = ({ charges }) => charges.map(({ budget }) => budget).sort();

describe("allowances", () => {
  const policy = oneTool(
    {
      class: "money",
      args: { id: "string", price: usd },
      target: "id",
      budgets: ["own"],
      rules: [
        { if: { amount: { max: 50 } }, then: "allow", budgets: ["a", "both"] },
        { if: { amount: { max: 90 } }, then: "allow", budgets: ["b", "both"] },
      ],
    },
    {
      classes: { money: { budgets: ["room"] } },
      budgets: { a: dollars(100), b: dollars(100), both: dollars(200), own: calls("agent") },
    },
  );
  const pay = (used) => run(policy, "t", { id: "x", price: 40 }, { used });

  test("every matching rule is charged, each budget once, with the class's and tool's", () => {
    expect(charged(pay({}))).toEqual(["a", "b", "both", "own", "room"]);
  });

  test("one rule with room is enough, and a full one is not charged", () => {
    expect(charged(pay({ a: 6000 }))).toContain("a");
    expect(charged(pay({ a: 6001 }))).toEqual(["b", "both", "own", "room"]);
  });

  test.each([{ a: 6001, b: 6001 }, { both: 16_001 }, { own: 2 }, { room: 100 }])(
    "asks and charges nothing at %j",
    (used) => expect(pay(used)).toMatchObject({ verdict: "ask", charges: [] }),
  );
});

describe("caps", () => {
  const args = { price: { type: "money", currency: { from: "code" } }, code: "string" };
  const budgets = { cap: dollars(100, { exceeded: "block" }), small: dollars(10) };
  const policy = oneTool({ class: "money", args, budgets: ["cap"] }, { budgets });

  test("count a call that asks, and block past the limit", () => {
    const pay = (cap) => run(policy, "t", { price: 60, code: "usd" }, { used: { cap } });
    expect(pay(4000)).toMatchObject({ verdict: "ask", charges: [{ budget: "cap", units: 6000 }] });
    expect(pay(4001)).toMatchObject({ verdict: "block", reason: { code: "cap_exceeded" } });
  });

  test("block a currency that none covers", () => {
    expect(run(policy, "t", { price: 1, code: "EUR" })).toMatchObject({
      verdict: "block",
      reason: { code: "currency_not_capped", currency: "EUR" },
    });
  });

  test("an allowance has no room for another currency", () => {
    const allowance = oneTool({ args, budgets: ["small"] }, { budgets });
    expect(run(allowance, "t", { price: 1, code: "USD" }).verdict).toBe("allow");
    expect(run(allowance, "t", { price: 1, code: "EUR" }).verdict).toBe("ask");
  });
});

describe("counters", () => {
  const counters = (per, extra, to = "a@x.example") => {
    const tool = { args: { to: "email" }, target: "to", budgets: ["b"] };
    const policy = oneTool(tool, { budgets: { b: calls(per) } });
    return run(policy, "t", { to }, extra).charges.map(({ counter }) => counter);
  };

  test.each(["agent", "user", "run"])("each %s has its own", (per) => {
    expect(counters(per, { [per]: "one" })).not.toEqual(counters(per, { [per]: "two" }));
  });

  test.each(["tenant", "target", "user"])("agents share the one per %s", (per) => {
    expect(counters(per, { agent: "one", user: "u" })).toEqual(counters(per, { user: "u" }));
  });

  test("each target is charged, however it is spelt", () => {
    expect(counters("target", {}, "A <A@X.example>, b@x.example, a@x.example")).toEqual([
      ...counters("target", {}, "a@x.example"),
      ...counters("target", {}, "b@x.example"),
    ]);
  });

  test("an absent or unattested holder gets the agent's one shared counter", () => {
    expect(counters("user", { user: "made-up", attested: false })).toEqual(counters("user", {}));
    for (const per of ["user", "run", "target"]) {
      expect(counters(per, {}, "")).toHaveLength(1);
      expect(counters(per, {}, "")).not.toEqual(counters(per, { agent: "other" }, ""));
    }
  });
});
