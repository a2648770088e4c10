import { describe, expect, test } from "vitest";
import { readerOf } from "../../src/policy/policy.ts";
import { oneTool, run } from "./setup.ts";

const minute = 60_000;
const hour = 60 * minute;
const routed = (rules, extra, tool) =>
  run(oneTool({ class: "money", rules, ...tool }), "t", {}, extra).routing;
const roles = ({ seats }) => seats.map(({ role }) => role);

describe("routing", () => {
  test("has defaults", () => {
    expect(routed([])).toMatchObject({
      seats: [{ role: "lead", named: false }],
      timeout: 4 * hour,
      claimWithin: hour,
      reportWithin: 5 * minute,
      holdFor: 24 * hour,
      mode: "approve",
    });
  });

  test("goes class, tenant's class, tool, tenant's tool, rule", () => {
    const all = (time, ...keys) => Object.fromEntries(keys.map((key) => [key, time]));
    const keys = ["timeout", "claimWithin", "reportWithin", "holdFor"];
    const policy = oneTool(
      {
        class: "money",
        approvers: undefined,
        ...all("3m", ...keys.slice(0, 3)),
        rules: [{ then: "ask", timeout: "5m" }],
      },
      {
        classes: { money: { approvers: "finance", ...all("1m", ...keys) } },
        tenants: {
          br: {
            locale: "pt-br",
            timeZone: "america/recife",
            classes: { money: { approvers: "tesouraria", ...all("2m", ...keys) } },
            tools: { t: all("4m", ...keys.slice(0, 2)) },
          },
        },
      },
    );
    const summary = (tenant) => {
      const { routing } = run(policy, "t", {}, { tenant });
      return [...roles(routing), ...keys.map((key) => routing[key] / minute)];
    };
    expect(summary("br")).toEqual(["tesouraria", 5, 4, 3, 2]);
    expect(summary("other")).toEqual(["finance", 5, 3, 3, 1]);
    expect(readerOf(policy, "br")).toEqual({ locale: "pt-BR", timeZone: "America/Recife" });
  });

  test("matching ask rules give the highest quorum and the shortest timeout, in any order", () => {
    const rules = [
      { then: "ask", quorum: 3, timeout: "2h" },
      { then: "ask", quorum: 2, timeout: "1h" },
      { if: { agent: { equals: "other" } }, then: "ask", quorum: 9, timeout: "1m" },
    ];
    expect(roles(routed(rules))).toEqual(["lead", "lead", "lead"]);
    expect(routed(rules).timeout).toBe(hour);
    expect(routed(rules.toReversed())).toEqual(routed(rules));
  });

  test("each role that a rule names gets a seat, and the class fills the rest", () => {
    const rules = [
      { then: "ask", approvers: "security" },
      { then: "ask", approvers: "counsel" },
    ];
    expect(roles(routed(rules))).toEqual(["counsel", "security"]);
    expect(routed([...rules, { then: "ask", quorum: 3 }]).seats).toEqual([
      { role: "counsel", named: true },
      { role: "security", named: true },
      { role: "lead", named: false },
    ]);
  });

  test("the model's opinion cannot pick easier approvers, a smaller quorum or more time", () => {
    const easy = { approvers: "intern", quorum: 1, timeout: "9d" };
    const escalate = { after: "1m", to: "anyone" };
    const rules = [{ if: { confidence: { below: 0.5 } }, then: "ask", ...easy, escalate }];
    const routing = routed(rules, { confidence: 0.1 }, { quorum: 2 });
    expect(roles(routing)).toEqual(["lead", "lead", "intern"]);
    expect(routing).toMatchObject({ timeout: 4 * hour, escalate: undefined });
  });

  test.each([
    ["read", "copilot", "allow", "copilot"],
    ["read", "suggest", "allow", "approve"],
    ["money", "copilot", "ask", "approve"],
    ["money", "suggest", "ask", "suggest"],
  ])("a %s tool in %s mode still gets %s", (name, written, verdict, mode) => {
    expect(run(oneTool({ class: name, mode: written }), "t", {})).toMatchObject({ verdict, mode });
  });
});
