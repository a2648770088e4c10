import { describe, expect, test } from "vitest";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import { callOf, oneTool, run } from "./setup.ts";

describe("risk", () => {
  test.each([
    ["read", 0, 0, 0, "allow"],
    ["draft", 0, 0, 0, "allow"],
    ["write-internal", 1, 1, 0, "ask"],
    ["write-external", 2, 2, 0, "ask"],
    ["money", 2, 2, 2, "ask"],
    ["identity", 1, 2, 0, "ask"],
    ["production", 1, 2, 2, "ask"],
    ["destructive", 2, 2, 0, "ask"],
    ["legal", 2, 2, 1, "ask"],
  ])("%s scores %i/%i/%i and gets %s", (name, irreversibility, blastRadius, cost, verdict) => {
    const risk = { irreversibility, blastRadius, cost };
    const { reason } = run(oneTool({ class: name }), "t", {});
    expect(reason).toEqual({ code: "score", verdict, class: name, risk });
  });

  test("score 1 allows up to its allowance, then asks", () => {
    const policy = oneTool({ class: "write-internal", budgets: ["room"] });
    expect(run(policy, "t", {}, { used: { room: 99 } }).verdict).toBe("allow");
    expect(run(policy, "t", {}, { used: { room: 100 } })).toMatchObject({
      verdict: "ask",
      reason: { code: "allowance_exceeded", budget: "room" },
      charges: [],
    });
  });

  test.each(["irreversibility", "blastRadius", "cost"])("a 2 in %s asks despite room", (key) => {
    expect(run(oneTool({ risk: { [key]: 2 }, budgets: ["room"] }), "t", {}).verdict).toBe("ask");
  });

  test("a written reason lets a tool score below its class", () => {
    const risk = { irreversibility: 0, blastRadius: 0 };
    const policy = oneTool({ class: "destructive", risk, reason: "It only clears a cache." });
    expect(run(policy, "t", {}).verdict).toBe("allow");
  });

  test("a custom class gives its own scores", () => {
    const classes = { robot: { risk: { irreversibility: 0, blastRadius: 0, cost: 2 } } };
    expect(run(oneTool({ class: "robot" }, { classes }), "t", {}).verdict).toBe("ask");
  });

  test.each(["ask", "block"])("decision: %s beats an allow rule", (decision) => {
    const policy = oneTool({ decision, rules: [{ then: "allow" }] });
    expect(run(policy, "t", {}).reason).toEqual({ code: "tool_decision", verdict: decision });
  });

  test.each(["other", "T", "t ", "constructor", "__proto__", ""])(
    "undeclared %j blocks",
    (tool) => {
      expect(run(oneTool({}), tool, {})).toMatchObject({
        verdict: "block",
        reason: { code: "undeclared_tool" },
      });
    },
  );

  test("use that cannot be read never allows", () => {
    const assessment = assess(oneTool({ budgets: ["room"] }), callOf("t", {}));
    const broken = () => {
      throw new Error("no store");
    };
    expect(decide(assessment, broken).verdict).toBe("block");
    expect(decide(assessment, () => Number.NaN).verdict).toBe("ask");
  });
});
