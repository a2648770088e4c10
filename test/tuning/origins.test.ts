import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { replayer } from "../../src/analysis/backtest/replay.ts";
import { loosenings } from "../../src/analysis/diff/diff.ts";
import { exposureOf } from "../../src/analysis/exposure/exposure.ts";
import { definePolicy, openGate } from "../../src/index.ts";
import { testGate } from "../../src/testing/index.ts";
import { draftPolicy } from "../../src/tuning/draft/policy.ts";
import { askfirst, enterEmptyFolder, json, ok } from "../cli/shell.ts";

const usd = { type: "money", currency: "USD" };
const allow = (tests) => [{ if: tests, then: "allow", budgets: ["daily"] }];

function documentWith(...changes) {
  const document = {
    version: 1,
    classes: { money: { approvers: "finance" }, identity: { approvers: "finance" } },
    budgets: { daily: { amount: 500, currency: "USD", per: "agent", window: "24h" } },
    tools: {
      inbox: { class: "read" },
      payments: { class: "read", returns: { vouches: { payee: "[].to" } } },
      pay: {
        class: "money",
        args: { to: "string", amount: usd },
        facts: { total: { ...usd, optional: true } },
        target: "to",
        rules: allow({ "args.to": { from: ["user", "payee"] } }),
      },
    },
  };
  for (const change of changes) change(document.tools, document);
  return structuredClone(document);
}
const policyWith = (...changes) => definePolicy(documentWith(...changes));
const set = (tool, more) => (tools) => Object.assign(tools[tool], more);
const standing = (more = {}) =>
  set("pay", { standing: { until: "1h", calls: 2, amount: 250, ...more } });
const rule = (tests, then) => (tools) => tools.pay.rules.push({ if: tests, then });
const pay = (to, more = {}) => ({ tool: "pay", args: { to, amount: 100 }, run: "r", ...more });
const listed = { tool: "payments", args: {}, run: "r", result: [{ to: "bo" }] };

function folderWith(...changes) {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", stringify(documentWith(...changes)));
}

describe("backtest", () => {
  const decisions = (calls, options = {}) =>
    calls
      .map(replayer(policyWith(standing()), options))
      .map(({ decision }) => decision)
      .join(" ");

  test("reads each line's request and result", async () => {
    folderWith();
    const calls = [pay("ana", { request: "Pay ana" }), pay("bo"), listed, pay("bo"), pay("eve")];
    writeFileSync("calls.jsonl", calls.map((call) => JSON.stringify(call)).join("\n"));
    expect(await json("policy backtest calls.jsonl")).toMatchObject({ allow: 3, ask: 2 });
    writeFileSync("calls.jsonl", JSON.stringify(pay("ana", { request: { text: "Pay ana" } })));
    expect((await askfirst("policy backtest calls.jsonl")).stderr).toMatch(/line 1.*must be text/);
  });

  test("knows no more than a gate would", () => {
    const told = { ...listed, request: "Pay ana", at: 0 };
    expect(decisions([{ ...told, attested: false }, pay("ana")])).toBe("allow ask");
    expect(decisions([told, pay("ana", { tenant: "other" })])).toBe("allow ask");
    expect(decisions([told, pay("bo", { at: 86_399_999 })])).toBe("allow allow");
    expect(decisions([told, pay("bo", { at: 86_400_000 })])).toBe("allow ask");
    expect(decisions([pay("ana", { request: "Pay ana", run: undefined })])).toBe("ask");
  });

  test("can take each standing approval, within its terms", () => {
    const calls = [pay("x"), pay("x"), pay("y"), pay("x", { run: "s" }), pay("x"), pay("x")];
    expect(decisions(calls, { standing: true })).toBe("ask allow ask ask allow ask");
    expect(decisions(calls)).not.toContain("allow");
  });

  test("replays history with what each run knew", async () => {
    folderWith();
    const gate = await openGate({ policy: "askfirst.yaml", data: ".askfirst" });
    await gate.admin().addPerson({ email: "ana@example.com", roles: ["finance"] });
    for (const to of ["ana", "eve"]) {
      await gate.agent("bot").propose(pay(to, { request: "Pay ana" }), to);
    }
    await gate.close();
    expect(await json("policy backtest --history")).toMatchObject({ allow: 1, ask: 1 });
  });
});

test("explain takes a request and results, and says what could stand", async () => {
  folderWith(standing());
  const explain = (to, ...more) => ok("policy explain pay", `{"to":"${to}","amount":5}`, ...more);
  const past = [
    "--request",
    "Pay ana",
    "--result",
    'payments=[{"to":"bo"}]',
    "--result",
    "inbox=Pay eve",
  ];
  expect(await explain("ana", ...past)).toMatch(/^ALLOW.*The user said this: ana/s);
  expect(await explain("bo", ...past)).toMatch(/^ALLOW.*From payments: bo/s);
  expect(await explain("eve", ...past)).toMatch(/^ASK.*2 more like it and \$250.*result of inbox/s);
  expect(await explain("ana", ...past, "--unattested")).toMatch(/^ASK.*untrusted, private/s);
  const { code, stderr } = await askfirst("policy explain pay --result paymnts=1");
  expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean "payments"?')]);
});

test("a case can have a request, results and a standing approval", async () => {
  folderWith(standing());
  const [ana, to] = ["ana@example.com", (name, expect) => pay(name, { run: undefined, expect })];
  const terms = { for: "run", until: "1h", calls: 2, amount: 250 };
  const steps = [
    { ...listed, run: undefined, request: "Pay ana" },
    ...[to("ana", "allow"), to("bo", "allow"), to("eve", "ask")],
    { approve: ana, standing: { ...terms, calls: 3 }, expect: "refused" },
    { approve: ana, standing: terms },
    ...[to("eve", { code: "standing" }), { revoke: ana }, to("eve", "ask")],
  ];
  const cases = [{ steps }];
  writeFileSync("askfirst.test.yaml", stringify({ people: { [ana]: ["finance"] }, cases }));
  expect(await json("policy test --strict")).toMatchObject({ passed: 1, unreached: [] });
});

test("check warns of a permit that can never be used", () => {
  const warnings = (...changes) => policyWith(...changes).warnings.map(({ message }) => message);
  expect(warnings(standing())).toEqual([]);
  expect(warnings(standing({ amount: undefined }))).toEqual([expect.stringContaining("sets none")]);
  expect(warnings(standing(), set("pay", { quorum: 2 }))).toEqual([
    expect.stringContaining("one person"),
  ]);
});

const untrusted = rule({ "run.untrusted": { equals: true } }, "ask");
const secret = rule({ "run.private": { equals: true } }, "block");
const vouching = (payee) => set("payments", { returns: { vouches: { payee } } });
const from = (...names) => set("pay", { rules: allow({ "args.to": { from: names } }) });
const anyCurrency = set("pay", {
  args: { to: "string", code: "string", amount: { type: "money", currency: { from: "code" } } },
});
const upTo = (max) => set("pay", { rules: allow({ amount: { max } }) });

// biome-ignore format: a table
test.each([
  ["a new permit", [], [standing()], "can now stand"],
  ["more calls", [standing()], [standing({ calls: 3 })], "now for 3 calls"],
  ["more money", [standing()], [standing({ amount: 251 })], "251"],
  ["more time", [standing()], [standing({ until: "2h" })], "2 hours"],
  ["any currency", [anyCurrency, standing({ currency: "USD" })], [anyCurrency, standing()], "the call's currency"],
  ["a permit that no decision overrules", [standing(), set("pay", { rules: [], decision: "ask" })], [standing(), set("pay", { rules: [] })], "can now stand"],
  ["an ask rule that kept a permit off", [standing(), set("pay", { rules: [] }), rule({ amount: { above: 9 } }, "ask")], [standing(), set("pay", { rules: [] })], "asked if"],
  ["another vouched path", [], [vouching(["[].to", "[].memo"])], "vouches for payee"],
  ["another source", [from("user")], [], "from [user, payee]"],
  ["a trusted result", [untrusted], [untrusted, set("inbox", { returns: { trusted: true } })], "no longer makes its run untrusted"],
  ["a result that is not private", [secret, set("inbox", { returns: { private: true } })], [secret], "no longer makes its run private"],
])("diff: %s is looser, and the way back is not", (_, before, after, message) => {
  const [strict, loose] = [policyWith(...before), policyWith(...after)];
  expect(loosenings(strict, loose)).toMatchObject([{ message: expect.stringContaining(message) }]);
  expect(loosenings(loose, strict)).toEqual([]);
});

test("diff: a fact in place of a limit is looser", () => {
  expect(loosenings(policyWith(upTo(50)), policyWith(upTo({ ref: "facts.total" })))).toHaveLength(
    1,
  );
});

describe("exposure", () => {
  const money = (...changes) => exposureOf(policyWith(...changes)).money.USD;
  const perTarget = (_, { budgets }) => Object.assign(budgets.daily, { per: "target" });

  test("takes no comfort from an origin or a fact", () => {
    expect([money(), money(upTo({ ref: "facts.total" }))]).toEqual([500, 500]);
    expect(money(perTarget)).toBeNull();
  });

  test("counts every standing approval that may be in force, within the caps", async () => {
    expect(exposureOf(policyWith(standing()))).toMatchObject({
      money: { USD: 250_500 },
      standing: { tools: [{ tool: "pay", amount: 250 }], without: { money: { USD: 500 } } },
    });
    expect(money(standing(), rule({ amount: { above: 10 } }, "ask"))).toBe(20_500);
    expect(money(standing(), set("pay", { quorum: 2 }))).toBe(500);
    expect(money(standing({ currency: "EUR" }))).toBe(500);

    const capped = policyWith(standing(), (tools, { budgets }) => {
      budgets.all = { ...budgets.daily, amount: 1100, per: "tenant", exceeded: "block" };
      tools.pay.budgets = ["all"];
    });
    const gate = await testGate({ policy: capped });
    const ana = await gate.person("ana@example.com", ["finance"]);
    const send = (to, amount) =>
      gate.agent("bot").propose({ tool: "pay", args: { to, amount } }, to + amount);
    const payees = ["a", "b", "c", "d", "e"];
    for (const to of payees) {
      const { id, revision } = await send(to, 0.01);
      await ana.approve(id, {
        revision,
        standing: { for: "agent", until: 60, calls: 1, amount: 250 },
      });
    }
    let moved = 0;
    for (const to of payees) if ((await send(to, 250)).decision === "allow") moved += 250;
    await gate.close();
    expect([moved, exposureOf(capped).money.USD]).toEqual([1000, 1100]);
  });
});

test("a draft proposes a rule on origins, which takes effect once its marks are removed", async () => {
  const tool = (name, properties) => ({
    name,
    inputSchema: { type: "object", properties, required: Object.keys(properties) },
  });
  const text = { type: "string" };
  const draft = draftPolicy([
    tool("send_money", { recipient: text, amount: { type: "number" } }),
    tool("send_email", { to: text, body: text }),
    tool("delete_file", { file_id: text }),
  ]).text;
  enterEmptyFolder();
  const decide = async (name, args) =>
    (await json(`policy explain ${name}`, JSON.stringify(args), "--request", "ana bo@x.example 7"))
      .decision;
  writeFileSync("askfirst.yaml", draft);
  expect(await decide("send_money", { recipient: "ana", amount: 5 })).toBe("ask");
  writeFileSync("askfirst.yaml", draft.replaceAll("#+ ", ""));
  await ok("policy check --strict");
  expect(await decide("send_money", { recipient: "ana", amount: 5 })).toBe("allow");
  expect(await decide("send_email", { to: "bo@x.example", body: "Hi" })).toBe("allow");
  expect(await decide("send_email", { to: "bo@x.example", body: "See evil.example" })).toBe("ask");
  expect(await decide("delete_file", { file_id: "7" })).toBe("ask");
});
