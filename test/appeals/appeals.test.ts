import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { applyRetention } from "../../src/gate/privacy/retention.ts";
import { operator } from "../../src/people/actor.ts";
import { listAppealed } from "../../src/store/appeals.ts";
import { deskPolicy, logOf, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { appealsPolicy, MARIA, openAppealsDesk, PIA } from "./desk.ts";

const eventsOf = async (gate, { id }) =>
  (await logOf(gate)).filter(({ action }) => action === id).map(({ event }) => event);
const idsOf = ({ items }) => items.map(({ action }) => action.id);

onEachStore((newStore) => {
  it("goes from the product to the role and back, and runs nothing", async () => {
    const { refund, appeal, answer, pia, bot, claim, stateOf } = await openAppealsDesk(
      await newStore(),
    );
    const blocked = await refund(9500, "c_88");
    expect(await refusal(pia.get(blocked.id))).toBe("not_found");
    expect(await appeal(blocked)).toMatchObject({
      state: "open",
      role: "privacy",
      answerBy: "2030-03-19T14:00:00.000Z",
      overdue: false,
    });
    expect((await pia.list()).items.map(({ id }) => id)).toEqual([blocked.id]);
    expect(await pia.getAppeal(blocked.id)).toMatchObject({
      requester: MARIA,
      reason: "I was charged twice.",
    });

    await answer(blocked);
    expect(await bot.getAppeal(blocked.id)).toMatchObject({
      state: "overturned",
      answer: { by: PIA, reason: "The statement shows both charges." },
    });
    expect(await stateOf(blocked)).toBe("blocked");
    expect(await refusal(claim(blocked))).toBe("wrong_state");
    expect(await refusal(answer(blocked, pia, "upheld"))).toBe("wrong_state");
    expect(idsOf(await pia.appeals())).toEqual([]);
    expect(idsOf(await pia.appeals({ state: "answered" }))).toEqual([blocked.id]);
  });

  it("lists by deadline, a page at a time, and only to those who may see", async () => {
    const { gate, refund, appeal, answer, pia, ben, admin } = await openAppealsDesk(
      await newStore(),
    );
    const actions = [];
    for (const n of [0, 1, 2, 3, 4]) actions.push(await refund(9500, `c_${n}`));
    for (const n of [3, 1, 4]) await appeal(actions[n]);
    await gate.applyPolicy(
      appealsPolicy((policy) => Object.assign(policy.appeals, { within: "2d" })),
    );
    await appeal(actions[2]);
    const pages = async (state) => {
      const first = await pia.appeals({ state, limit: 2 });
      const second = await pia.appeals({ state, limit: 2, cursor: first.next });
      expect(second.next).toBeNull();
      return [...idsOf(first), ...idsOf(second)];
    };
    expect(await pages("open")).toEqual([2, 1, 3, 4].map((n) => actions[n].id));
    expect(JSON.stringify(await admin.appeals())).not.toMatch(/maria|charged twice/);
    expect(idsOf(await gate.agent("other").appeals())).toEqual([]);
    expect(idsOf(await gate.admin({ tenant: "loja" }).appeals())).toEqual([]);
    expect(await refusal(answer(actions[1], ben))).toBe("not_eligible");
    for (const n of [4, 1, 2, 3]) await answer(actions[n]).then(() => gate.advance("1m"));
    expect(await pages("answered")).toEqual([3, 2, 1, 4].map((n) => actions[n].id));
  });

  it("marks a passed deadline once, and leaves the answer to a person", async () => {
    const { gate, refund, appeal, answer, pia } = await openAppealsDesk(await newStore());
    const allowed = await refund(40);
    await appeal(allowed);
    await gate.advance("359h");
    expect(await pia.appeals()).toMatchObject({
      items: [{ overdue: false, action: { state: "expired" } }],
    });
    gate.clock.advance("1h");
    expect(await pia.getAppeal(allowed.id)).toMatchObject({ state: "open", overdue: true });
    await gate.advance("400d");
    const events = await eventsOf(gate, allowed);
    expect(events.filter((event) => event === "action.appeal_overdue")).toHaveLength(1);
    expect(await answer(allowed)).toMatchObject({ state: "overturned", overdue: true });
  });

  it("erases the requester and all words, and keeps the outcome", async () => {
    const { gate, refund, appeal, answer, admin } = await openAppealsDesk(await newStore());
    const blocked = await refund(9500, "c_88");
    await appeal(blocked, { requester: "Maria <MARIA@client.example>" });
    await answer(blocked);
    expect((await gate.erase({ subject: MARIA })).actions).toEqual([blocked.id]);
    const { database } = coreOf(gate);
    const rows = [
      await database.all("SELECT * FROM actions"),
      await database.all("SELECT * FROM audit"),
    ];
    expect(JSON.stringify(rows)).not.toMatch(/maria|charged twice|both charges/i);
    expect(await admin.getAppeal(blocked.id)).toMatchObject({
      state: "overturned",
      requester: undefined,
      answer: { by: PIA },
    });
  });

  it("keeps an answer that follows an erasure, until retention takes it", async () => {
    const policy = appealsPolicy((document) => {
      document.retention = { contents: "2d" };
    });
    const { gate, refund, appeal, answer, bot } = await openAppealsDesk({
      ...(await newStore()),
      policy,
    });
    const blocked = await refund(9500, "c_1");
    await appeal(blocked);
    await gate.erase({ subject: "c_1" });
    await gate.advance("30d");
    await gate.applyRetention();
    expect((await answer(blocked)).answer.reason).toContain("both charges");
    await gate.applyRetention();
    expect((await bot.getAppeal(blocked.id)).answer.reason).toBeUndefined();
  });

  it("comes back to an action that was appealed while retention was reading", async () => {
    const policy = appealsPolicy((document) => {
      document.retention = { contents: "2d" };
    });
    const { gate, refund, appeal, answer } = await openAppealsDesk({
      ...(await newStore()),
      policy,
    });
    const blocked = await refund(9500, "c_1");
    await gate.advance("30d");
    const core = coreOf(gate);
    const write = (command) => appeal(blocked).then(() => core.write(command));
    const overtaken = { ...core, sweep: () => core.sweep(), write };
    expect(await applyRetention(overtaken as typeof core)).toMatchObject({ contents: 0 });
    await answer(blocked);
    expect(await gate.applyRetention()).toMatchObject({ contents: 1 });
  });

  it("keeps an action from retention until its appeal is answered", async () => {
    const policy = appealsPolicy((document) => {
      document.retention = { contents: "2d" };
    });
    const { gate, refund, appeal, answer, bot } = await openAppealsDesk({
      ...(await newStore()),
      policy,
    });
    const [kept, other] = [await refund(9500, "c_1"), await refund(9500, "c_2")];
    await appeal(kept);
    await gate.advance("30d");
    expect(await gate.applyRetention()).toMatchObject({ contents: 1 });
    expect((await bot.get(kept.id)).args).toEqual({ customer: "c_1", amount: 9500 });
    await expect(appeal(other)).rejects.toThrow(/contents were erased/);
    await answer(kept);
    expect(await gate.applyRetention()).toMatchObject({ contents: 1 });
    expect((await bot.getAppeal(kept.id)).reason).toBeUndefined();
  });
});

it("takes only a decision that no human took, and says why not", async () => {
  const { gate, refund, appeal, approve, reject, bot } = await openAppealsDesk();
  const refused = {
    "still waiting for a person": await refund(400, "c_1"),
    "A person decided it": await approve(await refund(400, "c_2")),
    "A person decided": await reject(await refund(400, "c_3")),
    withdrawn: await bot.cancel((await refund(40, "c_4")).id),
  };
  for (const [why, action] of Object.entries(refused)) {
    await expect(appeal(action)).rejects.toThrow(why);
  }
  await gate.advance("5h");
  expect((await appeal(refused["still waiting for a person"])).explanation).toMatchObject({
    decision: "A deadline passed, so this call did not run.",
    why: "Nobody decided in time, which counts as a no.",
  });
  await gate.applyPolicy(deskPolicy());
  await expect(appeal(await refund(40, "c_5"))).rejects.toThrow("names nobody to answer appeals");
});

it("files once however often it is repeated, and refuses a different second appeal", async () => {
  const { gate, refund, appeal } = await openAppealsDesk();
  const blocked = await refund(9500);
  const [first, second] = await Promise.all([appeal(blocked), appeal(blocked)]);
  await gate.advance("1d");
  expect([second, await appeal(blocked, { requester: ` ${MARIA.toUpperCase()}` })]).toEqual([
    first,
    first,
  ]);
  expect(await refusal(appeal(blocked, { reason: "Another." }))).toBe("wrong_state");
  expect(await refusal(appeal(blocked, { requester: " " }))).toBe("invalid_request");
  const events = await eventsOf(gate, blocked);
  expect(events.filter((event) => event === "action.appealed")).toHaveLength(1);
});

it("gives the role no right but to see and answer", async () => {
  const policy = appealsPolicy((document) => {
    document.tools.restart.args.token = { type: "string", secret: true };
  });
  const { propose, appeal, pia, stateOf } = await openAppealsDesk({ policy });
  const allowed = await propose("restart", { service: "cache", token: "hunter2!" });
  await appeal(allowed, { reason: "It used hunter2! on my server." });
  const { id } = allowed;
  expect(JSON.stringify(await pia.getAppeal(id))).not.toContain("hunter2");
  const attempts = [pia.approve(id, { revision: 1 }), pia.reveal(id), pia.cancel(id), pia.stop(id)];
  expect(await Promise.all(attempts.map(refusal))).toEqual([
    "not_eligible",
    "not_eligible",
    "forbidden",
    "forbidden",
  ]);
  expect(await stateOf(allowed)).toBe("approved");
});

it("lets neither the requester nor the user answer, even after an erasure", async () => {
  const { gate, refund, appeal, answer, admin } = await openAppealsDesk();
  const parties = [
    await gate.person(MARIA, ["privacy"]),
    await gate.person("u@example.com", ["privacy"]),
  ];
  const blocked = await refund(9500, "c_88", { user: "U@example.com" });
  await appeal(blocked);
  const tries = () => Promise.all([...parties, admin].map((who) => refusal(answer(blocked, who))));
  expect(await tries()).toEqual(["not_eligible", "not_eligible", "forbidden"]);
  await gate.erase({ subject: "c_88" });
  expect(await tries()).toEqual(["not_eligible", "not_eligible", "forbidden"]);

  await answer(blocked);
  expect((await gate.erase({ subject: MARIA })).actions).toEqual([blocked.id]);
  expect((await admin.getAppeal(blocked.id)).answer.reason).toBeUndefined();
});

it("keeps the words out of a default export, and records who read them", async () => {
  const { gate, refund, appeal, answer, pia, bot } = await openAppealsDesk();
  const blocked = await refund(9500);
  await appeal(blocked);
  await bot.getAppeal(blocked.id);
  await pia.getAppeal(blocked.id);
  const reveals = (await logOf(gate)).filter(({ event }) => event === "action.revealed");
  expect(reveals.map(({ payload }) => payload.by)).toEqual([PIA]);
  await answer(blocked);
  expect(JSON.stringify(await logOf(gate))).not.toMatch(/maria|charged twice|both charges/);
  expect(JSON.stringify(await logOf(gate, { personal: true }))).toMatch(
    /charged twice.*maria.*both charges/,
  );
});

it("explains the rule and the inputs in both languages, and gives an agent only its own rule", async () => {
  const { refund, appeal, pia } = await openAppealsDesk();
  const blocked = await refund(9500, "c_88", { facts: { owner: "shop" }, confidence: 0.9 });
  const deciding = {
    text: "Rule too-much: block the call when the amount is more than $9,000.00.",
    decided: true,
  };
  expect((await appeal(blocked)).explanation.rules).toEqual([deciding]);
  const { explanation } = await pia.getAppeal(blocked.id);
  expect(explanation.decision).toBe("The gate blocked this call, so it did not run.");
  expect(explanation.rules.map(({ text }) => text)).toEqual([
    "Rule refund#1: allow the call when the amount is at most $50.00.",
    "Rule refund#2: ask a person when the amount is more than $5,000.00.",
    deciding.text,
    'Allowance "small": up to $500.00 per agent in 1 day may pass without a person.',
    'Allowance "per-customer": up to $50.00 per target in 1 day may pass without a person.',
    'Cap "total": anything past $20,000.00 per tenant in 1 day is blocked.',
  ]);
  expect(explanation.inputs).toEqual([
    { name: "customer", value: "c_88" },
    { name: "amount", value: "$9,500.00" },
    { name: "owner (fact)", value: "shop" },
    { name: "the model's stated confidence", value: "0.9" },
  ]);
  const portuguese = await pia.getAppeal(blocked.id, { locale: "pt-BR" });
  expect(portuguese.explanation.rules[2].text).toMatch(
    /^Regra too-much: bloquear a chamada quando o valor é maior que US\$\s9\.000,00\.$/,
  );
});

it("lets a tenant override one key, and refuses a policy that leaves one unset", async () => {
  const { gate, propose } = await openAppealsDesk();
  const as = gate.agent("bot", { tenant: "loja" });
  const { id } = await propose("search", {}, { as });
  expect(await as.fileAppeal(id, { requester: MARIA })).toMatchObject({
    role: "privacy",
    answerBy: "2030-03-09T14:00:00.000Z",
    explanation: { decision: expect.stringContaining("permitiu") },
  });
  const withAppeals = (appeals) => () =>
    appealsPolicy((policy) => Object.assign(policy, { appeals }));
  expect(withAppeals(undefined)).toThrow('"appeals" needs "approvers" and "within"');
  expect(withAppeals({ approvers: ["a", "b"], within: "1d" })).toThrow("one role");
  expect(withAppeals({ approvers: "a", within: 15 })).toThrow("a duration");
});

it("lists through the appeals' own indexes, without sorting", async () => {
  const { database } = coreOf((await openAppealsDesk()).gate);
  for (const state of ["open", "answered"]) {
    let plan = "";
    const explaining = {
      async all(sql, params) {
        plan = JSON.stringify(await database.all(`EXPLAIN QUERY PLAN ${sql}`, params));
        return [];
      },
    };
    await listAppealed(explaining, operator("default", "cli"), { state, limit: 5, cursor: "1-1" });
    expect(plan).toContain(`actions_${state}_appeals`);
    expect(plan).not.toContain("TEMP B-TREE");
  }
});
