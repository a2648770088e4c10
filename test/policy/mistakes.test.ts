import { describe, expect, test } from "vitest";
import { errorsOf, oneTool, usd } from "./setup.ts";

const said = ({ message, fix }) => `${message} ${fix}`;
const rule = (when, then = "ask", more = {}) => ({ rules: [{ if: when, then, ...more }] });
const refund = { class: "money", args: { id: "string", price: usd }, target: "id" };
const small = { amount: { max: 5 } };
const room = { budgets: ["room"] };
const hourly = { per: "agent", window: "1h" };
const on = (type, tests) => ({ args: { x: type }, ...rule({ "args.x": tests }) });

describe("a policy is refused, with one message, for", () => {
  test.each([
    [{ class: "mony" }, 'Did you mean "money"?'],
    [{ class: undefined }, "has no class"],
    [{ aprovers: "a" }, 'Did you mean "approvers"?'],
    [{ class: "money", approvers: undefined }, "no approvers"],
    [{ approvers: undefined, ...rule({}) }, "no approvers"],
    [{ approvers: ["a", "b"] }, "one role"],
    [{ class: "money", risk: { cost: 1 } }, "without a reason"],
    [{ risk: { cost: 3 } }, "0 to 2"],
    [{ decision: "allow" }, "only tighten"],
    [{ reviewed: "2026-02-30" }, "a date"],
    [{ quorum: 0 }, "whole number"],
    [{ timeout: 30 }, "duration"],
    [{ timeout: "0s" }, "above zero"],
    [{ onTimeout: "approve" }, "Unknown key"],
    [{ escalate: { after: "1h" } }, '"after" and "to"'],
    [{ budgets: ["rom"] }, 'Did you mean "room"?'],
    [{ args: { x: "money" } }, "no currency"],
    [{ args: { x: "integer" } }, 'Did you mean "number"?'],
    [{ args: { x: { ...usd, currency: "XYZ" } } }, "ISO 4217"],
    [{ args: { x: { ...usd, currency: { from: "c" } } } }, "not declared as a string"],
    [{ args: { "a[0]": "string" } }, "not a valid path"],
    [{ args: { x: { type: "string", secret: true } }, target: "x" }, "secret cannot"],
    [{ ...refund, target: "idd" }, 'Did you mean "id"?'],
    [{ ...refund, amount: "id" }, "not money"],
    [{ ...refund, summary: "Pay {prise}" }, 'Did you mean "price"?'],
    [{ summary: "a { b" }, "lone"],
    [{ summary: { fr: "Payer" } }, "Unknown locale"],
    [{ schema: { type: "object", requird: ["a"] } }, 'Did you mean "required"?'],
    [{ schema: { type: "objekt" } }, "cannot be used"],
    [{ ...refund, ...rule(undefined, "allow", room) }, '"if" is empty'],
    [{ ...refund, rules: [{ then: "allow", ...room }] }, "needs a condition"],
    [{ ...refund, ...rule(small, "allow") }, "needs an allowance"],
    [{ ...refund, target: undefined, ...rule(small, "allow", room) }, "needs a target"],
    [{ ...refund, ...rule({ amount: { max: undefined } }, "allow", room) }, "must be a number"],
    [{ ...refund, ...rule({ amount: { max: 1.001 } }) }, "2 decimal places"],
    [{ ...refund, ...rule({ amount: { maximum: 1 } }) }, 'Did you mean "max"?'],
    [{ ...refund, ...rule({ id: { equals: "a" } }) }, 'Did you mean "args.id"?'],
    [rule({ confidence: { min: 0.9 } }, "allow"), "never loosens"],
    [rule({ irreversible: { equals: false } }, "allow"), "never loosens"],
    [rule({ cel: "true" }, "allow"), "cannot use cel"],
    [rule({ confidence: { below: 60 } }), "from 0 to 1"],
    [rule({ "args.x": { equals: 1 } }), "does not declare args.x"],
    [rule({ "facts.x": { equals: 1 } }), "does not declare facts.x"],
    [rule(small), "no amount"],
    [rule({ recipients: { maxCount: 1 } }), "no recipients"],
    [rule({ target: { equals: "a" } }), "no target"],
    [rule({ agent: "bot" }), 'Write { equals: "bot" }'],
    [rule({ cel: "agent = 'a'" }), "not valid CEL"],
    [rule({ cel: "agnet == 'a'" }), 'Did you mean "agent"?'],
    [rule({ cel: "agent.startWith('a')" }), 'Did you mean "startsWith"?'],
    [rule({ cel: "args['x'] == 1" }), "does not declare args.x"],
    [rule({}, "deny"), 'Did you mean "block"?'],
    [rule({}, "block", { quorum: 2 }), "no effect"],
    [on("string", { max: 1 }), "does not apply"],
    [on("string", { in: [] }), "is empty"],
    [on("string", { in: "a, b" }), "Write a list"],
    [on("string", { matches: "(?=a)" }), "RE2"],
    [on("email", { domains: ["@x.example"] }), "a domain"],
    [on("shell", { commands: ["ls | wc"] }), "one simple command"],
    [on("path", { under: ["/srv/*"] }), "without *"],
  ])("tool %#: %j", (tool, text) => {
    expect(errorsOf(() => oneTool(tool)).map(said)).toEqual([expect.stringContaining(text)]);
  });

  test.each([
    [{ version: 2 }, "only version 1"],
    [{ version: undefined }, "no version"],
    [{ tenant: {} }, 'Did you mean "tenants"?'],
    [{ classes: { robot: { risk: { cost: 1 } } } }, "all three scores"],
    [{ tenants: { a: { timeZone: "Mars/Base" } } }, "time zone"],
    [{ tenants: { a: { tools: { other: {} } } } }, 'no tool "other"'],
    [{ budgets: { b: hourly } }, "no limit"],
    [{ budgets: { b: { ...hourly, amount: 1 } } }, "no currency"],
    [{ budgets: { b: { calls: 1, per: "agent" } } }, "no window"],
    [{ budgets: { b: { ...hourly, calls: 1, exceeded: "allow" } } }, "ask, block"],
  ])("document %#: %j", (rest, text) => {
    expect(errorsOf(() => oneTool({}, rest)).map(said)).toEqual([expect.stringContaining(text)]);
  });

  test("a cap on a rule, which could not count every call", () => {
    const budgets = { cap: { ...hourly, calls: 1, exceeded: "block" } };
    const errors = errorsOf(() => oneTool(rule({}, "allow", { budgets: ["cap"] }), { budgets }));
    expect(errors.map(said)).toEqual([expect.stringContaining("Move it to the tool")]);
  });
});

describe("a policy loads with a warning for", () => {
  const schema = { type: "object", properties: { to: {}, bcc: {} } };
  test.each([
    ["delete_user", { class: "read" }, "class: destructive"],
    ["mcp__mail__sendNow", { class: "draft" }, "class: write-external"],
    ["t", { class: "read", schema, args: { to: "email" } }, '"bcc" of t is not declared as email'],
    ["t", { class: "read", args: { apiKey: "string" } }, "sounds like a secret"],
    ["t", { class: "read", ...on("list", { maxCount: 5 }) }, "longer ones escape"],
    ["t", { class: "read", escalate: { after: "5h", to: "a" } }, "expires before"],
  ])("%s: %j", (name, tool, text) => {
    const { warnings } = oneTool({}, { tools: { [name]: { ...tool, ...room, approvers: "a" } } });
    expect(warnings.map(said)).toEqual([expect.stringContaining(text)]);
  });

  test("a budget that limits nothing", () => {
    expect(oneTool({}).warnings.map(said)).toEqual([expect.stringContaining("limits no tool")]);
  });
});
