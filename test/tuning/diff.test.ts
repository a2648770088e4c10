import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { replayer } from "../../src/analysis/backtest/replay.ts";
import { loosenings } from "../../src/analysis/diff/diff.ts";
import { definePolicy } from "../../src/files/load-policy.ts";
import { askfirst, enterEmptyFolder } from "../cli/shell.ts";

const example = resolve("examples/policies/support-desk.yaml");
const text = readFileSync(example, "utf8");

function messages(before, after) {
  return loosenings(definePolicy(before), definePolicy(after)).map(({ message }) => message);
}

function afterEdit(from, to) {
  expect(text).toContain(from);
  return messages(parse(text), parse(text.replace(from, to)));
}

test.each([
  ["max: 30", "max: 31", "allows amount max 31 USD. It was: amount max 30 USD"],
  ["amount: 300,", "amount: 301,", "is now 301 USD per agent"],
  ["window: 30d", "window: 29d", "goodwill-per-order"],
  ["calls: 300, per: agent", "calls: 300, per: run", "count starts again"],
  [", exceeded: block", "", "was a cap of 15000 USD"],
  ["    budgets: [daily-payout]\n", "", "The cap daily-payout no longer applies"],
  ["[goodwill, goodwill-per-order]", "[goodwill]", "no longer held to goodwill-per-order"],
  ["above: 2000", "above: 2001", "Rule large-refund asked if amount above 2000"],
  ["quorum: 2", "quorum: 1", "needed 2 of accounts, and now needs 1 of accounts"],
  ["below: 0.5", "below: 0.4", "Rule unsure"],
  ["size(args.reviews) > 50", "size(args.reviews) > 5", "Rule bulk-erase blocked"],
  ["true } }\n        then: block", "true } }\n        then: ask", "Rule disputed blocked"],
  ["[books.example]", '[books.example, "*.books.example"]', "Rule staff-only allows"],
  ["recipients: { domains", "args.to: { domains", "Rule staff-only allows"],
  ["df -h,", "df *,", "Rule look-only allows"],
  ["        mode: copilot\n", "", "no longer shown live"],
  ["mode: suggest, ", "", "A person did it by hand"],
  ["approvers: tesouraria", "approvers: todos", "for tenant livraria"],
  ["after: 2h", "after: 1h", "controller can now approve after 1 hour"],
  ["timeout: 8h", "timeout: 9h", "timeout was 8 hours"],
  ["timeout: 8h", "timeout: 8h\n    holdFor: 1h", "holdFor was 1 day"],
  ["decision: block", "decision: ask", "It was blocked"],
  ["tools:\n", "tools:\n  extra: { class: money }\n", "It was not declared"],
  ["add_note: { class: write-internal }", "add_note: { class: draft }", "score was 1"],
  ["secret: true", "secret: false", "args.password is no longer secret"],
  ["      subject: string\n", "      subject: string\n      replyTo: string\n", "argument replyTo"],
  ["cc: { type: email", "cc: { type: string", "args.cc was of type email"],
  ["target: order", "target: note", "Its target"],
  ["USD }\n      note", "USD, unit: minor }\n      note", "another currency or unit"],
  ["below: 0.5 } }\n", "below: 0.5 } }\n        approvers: intern\n", "now needs 1 of intern"],
])("%j to %j is looser", (from, to, message) => {
  expect(afterEdit(from, to).join("\n")).toContain(message);
});

test.each([
  ["max: 30", "max: 20"],
  ["max: 30", "below: 30"],
  ["amount: 300,", "amount: 200,"],
  ["window: 30d", "window: 60d"],
  [
    "amount: 300, currency: USD, per: agent, window: 24h",
    "amount: 150, currency: USD, per: agent, window: 12h",
  ],
  ["above: 2000", "above: 1000"],
  ["quorum: 2", "quorum: 3"],
  ["0.5 } }\n        then: ask", "0.5 } }\n        then: block"],
  ["domains: [books.example]", "in: [ana@books.example]"],
  ["ls, ls *]", "ls -l]"],
  ["timeout: 8h", "timeout: 7h"],
  ["name: goodwill", "name: renamed"],
  ["  save_draft: { class: draft }\n", ""],
  ["add_note: { class: write-internal }", "add_note: { class: write-external }"],
  ["    target: order\n", "    target: order\n    decision: ask\n"],
  ["tools:\n", "tools:\n  extra: { class: money, decision: block }\n"],
  ["Write to {to}", "Mail {to}"],
])("%j to %j is no looser", (from, to) => {
  expect(afterEdit(from, to)).toEqual([]);
});

const oneTool = (tool, budgets = {}) => ({
  version: 1,
  budgets,
  tools: { t: { class: "read", approvers: "lead", ...tool } },
});
const once = { calls: 1, per: "agent", window: "1h" };
const allow = (tests, budget) => ({ if: { "args.n": tests }, then: "allow", budgets: [budget] });

const kept = { retention: { results: "30d", contents: "90d" } };
const heard = { appeals: { approvers: "privacy", within: "15d" } };
const inLoja = (settings) => ({ tenants: { loja: settings } });

test.each([
  [kept, {}, [/^Contents were kept for 90 days, .* for ever\.$/, /^Results were kept for 30/]],
  [kept, { retention: { results: "31d", contents: "90d" } }, [/^Results .* for 31 days/]],
  [kept, { retention: { results: "7d", contents: "90d" } }, []],
  [{}, { retention: { contents: "1d" } }, [/^Contents were kept for ever, .* for 1 day/]],
  [kept, { ...kept, ...inLoja({ retention: { results: "60d" } }) }, [/, for tenant loja\.$/]],
  [inLoja({ retention: { results: "7d" } }), {}, [/^Results .* for ever, for tenant loja/]],
  [{ ...heard, ...inLoja({}) }, inLoja({}), [/^A decision can no longer be appealed\.$/]],
  [heard, { appeals: { approvers: "sales", within: "16d" } }, [/now go to sales/, /now 16 days/]],
  [heard, { ...heard, ...inLoja({ appeals: { within: "30d" } }) }, [/30 days, for tenant loja/]],
  [heard, { appeals: { approvers: "privacy", within: "5d" } }, []],
  [{}, heard, []],
])("retention and appeals are compared: %j to %j", (before, after, found) => {
  expect(messages({ ...oneTool({}), ...before }, { ...oneTool({}), ...after })).toEqual(
    found.map((pattern) => expect.stringMatching(pattern)),
  );
});

test("a tool with a target leaves its holds behind when it changes class", () => {
  const inClass = (name) => oneTool({ class: name, args: { to: "string" }, target: "to" });
  expect(messages(inClass("destructive"), inClass("legal"))).toEqual([
    expect.stringContaining("holds that are in force"),
  ]);
});

test("removing an allow rule is looser when its budget was all that held those calls", () => {
  const args = { n: "number" };
  const before = oneTool({ args, rules: [allow({ min: 5 }, "a")] }, { a: once });
  expect(messages(before, oneTool({ args }))).toEqual([
    "A call allowed by its score is no longer held to a.",
  ]);
});

test("narrowing overlapping rules is looser when it lets their budgets be spent apart", () => {
  const policy = (first, second) =>
    oneTool(
      { class: "money", args: { n: "number" }, rules: [allow(first, "a"), allow(second, "b")] },
      { a: once, b: once },
    );
  const [before, after] = [policy({ max: 9 }, { max: 9 }), policy({ max: 4 }, { min: 5, max: 9 })];
  const decisions = (document) => {
    const replay = replayer(definePolicy(document));
    return [1, 7].map((n) => replay({ tool: "t", args: { n } }).decision);
  };
  expect([decisions(before), decisions(after)]).toEqual([
    ["allow", "ask"],
    ["allow", "allow"],
  ]);
  expect(messages(before, after)).toEqual([expect.stringContaining("spent a and b together")]);
  expect(messages(after, policy({ max: 3 }, { min: 5, max: 9 }))).toEqual([]);
});

test("a reworded schema is no looser, and a changed constraint is", () => {
  const policy = (n) => oneTool({ schema: { type: "object", properties: { n } } });
  const before = policy({ maximum: 5, description: "How many." });
  expect(messages(before, policy({ maximum: 5, description: "The count." }))).toEqual([]);
  expect(messages(before, policy({ maximum: 6 }))).toEqual([expect.stringContaining("schema")]);
});

test("the command fails only if something got looser, and shows the change in exposure", async () => {
  enterEmptyFolder();
  writeFileSync("more.yaml", text.replace("amount: 300,", "amount: 900,"));
  const looser = await askfirst("policy diff", example, "more.yaml");
  expect([looser.code, looser.stdout]).toEqual([1, expect.stringContaining("300 USD → 900 USD")]);
  const tighter = await askfirst("policy diff --json more.yaml", example);
  expect([tighter.code, JSON.parse(tighter.stdout).looser]).toEqual([0, []]);
  expect((await askfirst("policy diff missing.yaml", example)).code).toBe(2);
});
