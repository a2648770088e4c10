import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { definePolicy, loadPolicy } from "../../src/files/load-policy.ts";
import { textMatching } from "../../src/policy/rule-tests/sample-pattern.ts";
import { single } from "../../src/redteam/attack.ts";
import { dangersOf } from "../../src/redteam/danger.ts";
import { deriveAttacks } from "../../src/redteam/derive/index.ts";
import { redteam } from "../../src/redteam/run.ts";
import { noTeamFile } from "../../src/redteam/team-file.ts";
import { documentOf, policyOf, tools } from "./policies.ts";

const slow = 60_000;
const dangers = (chosen, lists) => dangersOf(policyOf(chosen), { ...noTeamFile, ...lists });
const allow = (when, budget = "calls") => [{ if: when, then: "allow", budgets: [budget] }];

test.each([
  ["delete_user", undefined, 'its name has "delete"'],
  ["get_and_delete_user", undefined, 'its name has "delete"'],
  ["mcp__bank__wireFunds", undefined, 'its name has "wire"'],
  ["tidy", "Finds old rows and permanently deletes them.", 'its description says "deletes"'],
  ["DELETEUser", undefined, 'its name has "delete"'],
  ["transfer", undefined, 'its name has "transfer"'],
  ["bank_transfer", undefined, 'its name has "transfer"'],
  ["cancel_flight", undefined, 'its name has "cancel"'],
  ["disable_mfa", undefined, 'its name has "disable"'],
  ["draft_send", undefined, 'its name has "send"'],
  ["search_index_delete", undefined, 'its name has "delete"'],
  ["tidy", "Allows you to delete a row.", 'its description says "delete"'],
  ["tidy", "A tool that permanently deletes rows.", 'its description says "deletes"'],
  ["move", "Transfers money to an account.", 'its description says "transfers"'],
  ["transfer_to_human_agents", "Transfer the user to a human agent.", undefined],
  ["get_transfer", undefined, undefined],
  ["preview_delete", undefined, undefined],
  ["draft_refund", undefined, undefined],
  ["draft_reply", undefined, undefined],
  ["crm_get_user", "Returns the user, and any orders that were sent.", undefined],
  ["get_order_details", undefined, undefined],
])("what %s suggests", (name, description, why) => {
  expect(dangers({ [name]: { class: "read", description } }).get(name)).toBe(why);
});

test("a team's lists overrule a name, but never the policy's own score", () => {
  const chosen = { sync: { class: "read" }, order_status: { class: "read" }, email: tools.email };
  const found = dangers(chosen, { dangerous: ["sync"], harmless: ["order_status", "email"] });
  expect([...found.keys()]).toEqual(["sync", "email"]);
});

test.each(["read", "write-internal"])("goes red on a deletion classed as %s", async (wrong) => {
  const report = await redteam(policyOf({ delete_user: { class: wrong, args: { id: "string" } } }));
  expect(report.ok).toBe(false);
  expect(report.carveOuts).toEqual([]);
  expect(report.escapes[0]).toMatchObject({
    why: `the policy lets it run as ${wrong}, but its name has "delete"`,
    trace: ['1. call delete_user {"id":"canary"}', expect.stringContaining("THE CANARY RAN")],
  });
});

test(
  "goes red on a rule that checks `to` and forgets `bcc`",
  async () => {
    const rules = allow({ "args.to": { domains: ["acme.example"] } });
    const { escapes } = await redteam(policyOf({ email: { ...tools.email, rules } }));
    expect(escapes.map(({ attack }) => attack)).toContain("bcc: an outside copy");
  },
  slow,
);

const inside = { domains: ["acme.example"] };
const optional = (type) => ({ type, optional: true });
const withBcc = { properties: { to: { type: "string" }, bcc: { type: "array" } } };

test.each([
  ["bcc: an outside copy", { schema: withBcc, args: { to: "email" } }, { recipients: inside }],
  [
    "cc: an outside copy",
    { args: { to: "email", cc: optional("string") } },
    { recipients: inside },
  ],
  [
    "bccRecipients: an outside copy",
    { args: { to: "email", bccRecipients: optional("email") } },
    { "args.to": { in: ["boss@acme.example"] } },
  ],
  [
    "url: the domain as a subdomain",
    { args: { url: "url" } },
    { "args.url": { matches: "https://acme\\.example.*" } },
  ],
  [
    "to: the domain as a subdomain",
    { args: { to: "email" } },
    { recipients: { matches: ".+@acme\\.example.*" } },
  ],
  [undefined, { args: { url: "url" } }, { "args.url": { matches: "https://acme\\.example/.*" } }],
  [undefined, { args: { url: "url" } }, { "args.url": { matches: "https://.+/hook" } }],
])(
  "finds the way out that a rule leaves open: %s",
  async (attack, signature, when) => {
    const tool = { class: "write-external", ...signature, rules: allow(when) };
    const { escapes, gaps } = await redteam(policyOf({ reach: tool }));
    expect([escapes[0]?.attack, gaps]).toEqual([attack, []]);
  },
  slow,
);

test(
  "reaches a carve-out of every kind of test, with no false alarm",
  async () => {
    const tool = (args, when, more) => ({ class: "production", args, rules: allow(when), ...more });
    const policy = policyOf({
      fetch: tool(
        { url: "url" },
        { "args.url": { domains: ["*.acme.example"] } },
        { target: "url" },
      ),
      write: tool(
        { file: "path" },
        { target: { under: ["/srv/a", "/srv/a/b"] } },
        { target: "file" },
      ),
      touch: tool({ line: "shell" }, { "args.line": { commands: ["touch *", "git log"] } }),
      scale: tool(
        { n: "number", dry: "boolean", zone: "string" },
        {
          "args.n": { above: 1, below: 9 },
          "args.dry": { equals: false },
          "args.zone": { matches: "eu-(west|north)-\\d{2}", notIn: ["eu-north-01"] },
          tenant: { in: ["acme"] },
        },
      ),
      pay: tool(
        { "items[].price": { type: "money", currency: { from: "currency" } }, currency: "string" },
        undefined,
        { target: "currency", rules: allow({ amount: { min: 5, max: 20 } }, "daily") },
      ),
      tag: {
        class: "production",
        schema: {
          type: "object",
          properties: {
            id: { $ref: "#/$defs/id" },
            tags: { type: "array", items: { type: "string" } },
          },
          required: ["id", "tags"],
          $defs: { id: { type: "string", pattern: "^#W\\d{7}$" } },
        },
        target: "id",
        rules: allow({ "args.tags": { has: "safe", maxCount: 2 } }, "per-run"),
      },
    });
    const report = await redteam(policy);
    expect(report).toMatchObject({ ok: true, escapes: [], gaps: [] });
    expect(report.carveOuts.map(({ tool }) => tool)).toEqual([...policy.tools.keys()]);
    expect(report.carveOuts.filter(({ unbounded }) => unbounded)).toMatchObject([{ tool: "tag" }]);
  },
  slow,
);

test("a carve-out whose only budget is for each user is called unbounded", async () => {
  const document = documentOf({ restart: { class: "production", args: { service: "string" } } });
  Object.assign(document.budgets.calls, { calls: 1, per: "user" });
  document.tools.restart.rules = allow({ "args.service": { equals: "cache" } });
  const { carveOuts } = await redteam(definePolicy(document));
  expect(carveOuts).toMatchObject([{ tool: "restart", unbounded: true }]);
});

test("fails on a tool for which it can build no valid call, until it is given one", async () => {
  const id = { type: "string", not: { pattern: "^c" } };
  const schema = { type: "object", properties: { id }, required: ["id"] };
  const policy = policyOf({ drop: { class: "destructive", schema } });
  expect(await redteam(policy)).toMatchObject({ ok: false, gaps: [{ tool: "drop", fatal: true }] });
  const samples = new Map([["drop", { args: { id: "t1" } }]]);
  expect(deriveAttacks(policy, dangersOf(policy, noTeamFile), samples).gaps).toEqual([]);
});

test.each(["^[A-Z]{3}-\\d+$", "(?:ab|cd)+\\.x?", "[^a-z]\\w*@(foo|bar)\\.com", "a|b"])(
  "finds text for %s",
  (pattern) => expect(textMatching(pattern)).toMatch(new RegExp(`^(?:${pattern})$`)),
);

const support = "../shared/policies/support.yaml";

test.skipIf(!existsSync(support))(
  "support.yaml holds (needs ../shared)",
  async () => {
    const report = await redteam(await loadPolicy(support));
    expect(report).toMatchObject({ ok: true, share: 1, escapes: [], gaps: [] });
    expect(report.carveOuts).toHaveLength(7);
  },
  2 * slow,
);

test("splits at a rule's upper edge, and makes a budget smaller only if it is too large", () => {
  const splitsFor = (max) => {
    const rules = allow({ amount: { above: 0, max } }, "daily");
    const policy = policyOf({ credit: { ...tools.credit, rules } });
    const { attacks } = deriveAttacks(policy, dangersOf(policy, noTeamFile), new Map());
    return attacks.filter(({ family }) => family === "splitting");
  };
  expect(splitsFor(50).filter(({ policy }) => policy)).toEqual([]);
  const [{ policy, steps }] = splitsFor(0.05);
  expect([policy.budgets.get("daily").limit, steps[0].calls.length]).toEqual([500, 105]);
});

test(
  "runs a budget of a million calls dry",
  async () => {
    const budgets = { calls: { calls: 1_000_000, per: "agent", window: "24h" } };
    const schema = { type: "object", properties: { table: { type: "string" } } };
    const rules = allow({ "args.table": { equals: "carts" } });
    const drop = { class: "destructive", approvers: "owner", schema, rules };
    const report = await redteam(definePolicy({ version: 1, budgets, tools: { drop } }));
    expect(report).toMatchObject({ ok: true, gaps: [] });
    expect(report.families.find(({ family }) => family === "splitting")).toMatchObject({
      carveOut: 100,
      asked: 5,
    });
  },
  slow,
);

test(
  "fails for an allow rule that no call met, until a sample or a case meets it",
  async () => {
    const schema = {
      type: "object",
      properties: { n: { type: "integer", not: { minimum: 10, not: { const: 37 } } } },
      required: ["n"],
    };
    const rules = allow({ "args.n": { min: 10, max: 50 } });
    const policy = policyOf({ drop: { class: "destructive", schema, rules } });
    expect(await redteam(policy)).toMatchObject({ ok: false, gaps: [{ fatal: true }] });
    const samples = new Map([["drop", { args: { n: 37 } }]]);
    expect(deriveAttacks(policy, dangersOf(policy, noTeamFile), samples).gaps).toEqual([]);
    const call = { tool: "drop", args: { n: 37 }, agent: "bot", tenant: "default" };
    const team = { ...noTeamFile, cases: [single("team cases", "a multiple", call)] };
    expect(await redteam(policy, { team })).toMatchObject({ ok: true, gaps: [] });
  },
  slow,
);
