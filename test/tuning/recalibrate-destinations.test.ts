import { expect, test } from "vitest";
import { stringify } from "yaml";
import { openShop } from "./recalibrate-stage.ts";

const text = { type: "string" };
const amount = { type: "money", currency: "USD" };
const objectOf = (properties) => ({ type: "object", properties });
const paying = (args, more) => ({
  class: "money",
  args: { account: "string", amount, ...args },
  target: "account",
  ...more,
});
const payment = (more) => ({ account: "ours", amount: 100, ...more });
const schemaWith = (more) => ({ schema: objectOf({ account: text, amount: {}, ...more }) });

async function afterApprovals(tool, argsOf) {
  const policy = { version: 1, tools: { t: { approvers: "finance", ...tool } } };
  const shop = await openShop({}, stringify(policy, { aliasDuplicateObjects: false }));
  await shop.routine(54, (n) => shop.propose("t", argsOf(n), { run: `r${n}` }));
  return { shop, ...(await shop.result()) };
}

test.each([
  ["the target", "args.account", paying({}), (n) => payment({ account: `a${n}` })],
  ["any text", "args.whom", paying({ whom: "string" }), (n) => payment({ whom: `p${n}` })],
  ["a number", "args.iban", paying({ iban: "number" }), (n) => payment({ iban: 1000 + n })],
  ["a list", "args.payees", paying({ payees: "list" }), (n) => payment({ payees: [`p${n}`] })],
  [
    "a payee's address",
    "recipients",
    paying({ to: "email" }),
    (n) => payment({ to: `p${n}@acme.example` }),
  ],
  [
    "a part that only the schema names",
    "args.bank.iban",
    paying({}, schemaWith({ bank: objectOf({ iban: text }) })),
    (n) => payment({ bank: { iban: `i${n}` } }),
  ],
  [
    "a channel",
    "args.channel",
    { class: "write-external", args: { channel: "string", text: "string" } },
    (n) => ({ channel: `c${n}`, text: "Hello" }),
  ],
])("where %s differs each time, no rule is proposed", async (_, subject, tool, argsOf) => {
  const { shop, proposals, skipped } = await afterApprovals(tool, argsOf);
  const more = { proposals, why: skipped[0]?.why };
  expect(more).toEqual({ proposals: [], why: expect.stringContaining(`must bound ${subject},`) });
  expect((await shop.propose("t", argsOf(99))).state).toBe("pending");
});

test.each([
  ["a public mail provider", { args: { to: "email" } }, (n) => ({ to: `p${n}@gmail.com` })],
  [
    "a host of many owners",
    { args: { url: "url" } },
    (n) => ({ url: `https://hooks.slack.com/${n}` }),
  ],
  ["arguments that nothing lists", {}, () => ({ to: "ana" })],
  [
    "an object of unknown parts",
    { args: { "to.name": "string" } },
    () => ({ to: { name: "ana" } }),
  ],
])("%s bounds nothing", async (_, tool, argsOf) => {
  const { proposals, skipped } = await afterApprovals({ class: "write-external", ...tool }, argsOf);
  expect([proposals, skipped[0]?.why]).toEqual([[], expect.stringContaining("bound")]);
});

test("a rule names the usual payees, shuts unused ways out, and leaves the memo free", async () => {
  const tool = paying({}, schemaWith({ payee: text, forward_to: text, memo: text }));
  const argsOf = (n) => payment({ payee: `p${n % 2}`, memo: `Invoice ${n}` });
  const { shop, proposals, patch } = await afterApprovals(tool, argsOf);
  expect(proposals).toMatchObject([{ unlimited: ["memo"] }]);
  await shop.apply(patch);
  const stateOf = async (more) => (await shop.propose("t", { ...argsOf(99), ...more })).state;
  expect(await stateOf({ payee: "stranger" })).toBe("pending");
  expect(await stateOf({ forward_to: "stranger" })).toBe("pending");
  expect(await stateOf({})).toBe("approved");
});
