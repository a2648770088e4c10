import { expect, test } from "vitest";
import { words } from "../../src/words/index.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const run = { run: "r" };
const itemsOf = (asks) => asks.map(({ id, revision }) => ({ id, revision }));
const codesOf = ({ skipped }) => skipped.map(({ code }) => code);

async function withAsks(amounts, options) {
  const desk = await openDesk(options);
  const asks = [];
  for (const amount of amounts) asks.push(await desk.refund(amount, `c_${asks.length}`, run));
  const approveAll = (USD, these = asks, who = desk.ana) =>
    who.approveGroup({ items: itemsOf(these), totals: { USD } });
  return { ...desk, asks, approveAll, states: () => Promise.all(asks.map(desk.stateOf)) };
}

onEachStore((newStore) => {
  test("each row gets its own vote and grant, and one that changed is skipped and named", async () => {
    const desk = await withAsks([100, 200.5, 900, 300], await newStore());
    const { asks, ben } = desk;
    await desk.edit(asks[2], { customer: "c_2", amount: 950 }, ben);
    await desk.approve(asks[3], ben);
    expect(await refusal(desk.approveAll("300.49"))).toBe("invalid_request");
    const outcome = await desk.approveAll("$1,500.50");
    expect(outcome.skipped).toMatchObject([
      { id: asks[2].id, code: "changed", summary: "Refund $950.00 to c_2" },
      { id: asks[3].id, code: "settled" },
    ]);
    expect(outcome.decided.map(({ votes }) => votes)).toMatchObject([
      [{ by: "ana@example.com" }],
      [{ by: "ana@example.com" }],
    ]);
    const grants = [(await desk.claim(asks[0])).grant, (await desk.claim(asks[1])).grant];
    expect(new Set(grants).size).toBe(2);
    expect(await desk.stateOf(asks[2])).toBe("pending");
  });

  test("two people who approve one group at once cast one vote on each row", async () => {
    const { approveAll, asks, ana, ben } = await withAsks([100, 200, 300], await newStore());
    const both = await Promise.all([ana, ben].map((who) => approveAll(600, asks, who)));
    expect(both.flatMap(({ decided }) => decided)).toHaveLength(3);
    expect(both.flatMap(codesOf)).toEqual(["settled", "settled", "settled"]);
  });
});

test.each([undefined, "", "299.99", "301", "3,00", 30_000])(
  "the total %s approves nothing, and is logged",
  async (total) => {
    const { ana, asks, states, gate } = await withAsks([100, 200]);
    const totals = total === undefined ? undefined : { USD: total };
    expect(await refusal(ana.approveGroup({ items: itemsOf(asks), totals }))).toBe(
      "invalid_request",
    );
    expect(await states()).toEqual(["pending", "pending"]);
    expect(JSON.stringify((await logOf(gate)).at(-1))).toContain("approve-group");
  },
);

test("a repeat after a lost reply names the votes that counted, and casts none", async () => {
  const { approveAll, asks, claim } = await withAsks([100, 200]);
  await approveAll(300);
  await claim(asks[0]);
  const { decided, skipped } = await approveAll(300);
  expect([decided.map(({ votes }) => votes.length), skipped]).toEqual([[1, 1], []]);
});

test("each currency has its own total", async () => {
  const policy = deskPolicy(({ tools }) => {
    const amount = { type: "money", currency: { from: "currency" } };
    tools.pay = { class: "money", args: { amount, currency: "string" } };
  });
  const { propose, ana } = await openDesk({ policy });
  const pay = (amount, currency) => propose("pay", { amount, currency }, run);
  const items = itemsOf([await pay(10, "USD"), await pay(5, "EUR"), await pay(1, "USD")]);
  expect(await refusal(ana.approveGroup({ items, totals: { USD: 11 } }))).toBe("invalid_request");
  expect((await ana.approveGroup({ items, totals: { USD: 11, EUR: 5 } })).decided).toHaveLength(3);
});

test("what must be opened cannot ride along, even if its amount is typed", async () => {
  const desk = await openDesk();
  const request = "Refund c_1, c_2, c_3, c_4 and c_5.";
  const asks = [
    await desk.refund(100, "c_1", { ...run, request }),
    await desk.refund(100, "c_666", run),
    await desk.refund(100, "c_2", { ...run, confidence: 0.1 }),
    await desk.propose("refund", { customer: "c_3", amount: 100, note: "x".repeat(501) }, run),
    await desk.refund(6000, "c_4", run),
    await desk.refund(100, "c_5", { ...run, user: "ana@example.com" }),
  ];
  const outcome = await desk.ana.approveGroup({ items: itemsOf(asks), totals: { USD: 6500 } });
  expect(codesOf(outcome)).toEqual(["origin", "signal", "shortened", "quorum", "not_eligible"]);
  expect(outcome.decided.map(({ id }) => id)).toEqual([asks[0].id]);
});

test("a table holds no personal or secret value, and no such row is approved from it", async () => {
  const { propose, ana } = await openDesk();
  for (const ask of [
    await propose("email", { to: "x@example.com", body: "hunter22" }, run),
    await propose("set_password", { account: "root", password: "hunter22" }, run),
  ]) {
    const items = itemsOf([ask]);
    expect(JSON.stringify(await ana.previewGroup({ items }))).not.toContain("hunter22");
    expect(codesOf(await ana.approveGroup({ items, count: 1 }))).toEqual(["hidden"]);
  }
});

test("rows with no amount are approved by their number", async () => {
  const { propose, ana } = await openDesk();
  const restart = (service) => propose("restart", { service }, run);
  const items = itemsOf([await restart("a"), await restart("b")]);
  expect(await refusal(ana.approveGroup({ items, count: 3 }))).toBe("invalid_request");
  expect((await ana.approveGroup({ items, count: 2 })).decided).toHaveLength(2);
});

test("a group is one run and tool, and names each action once", async () => {
  const { asks, approveAll, refund, propose, states } = await withAsks([100]);
  for (const other of [
    await refund(100, "c_7", { run: "other" }),
    await refund(100, "c_8"),
    await propose("credit", { customer: "c_9", amount: 100 }, run),
    asks[0],
  ]) {
    expect(await refusal(approveAll(200, [asks[0], other]))).toBe("invalid_request");
  }
  expect(await states()).toEqual(["pending"]);
});

test("a cap stops a group at the row that would pass it", async () => {
  const { approveAll, states } = await withAsks([5000, 5000, 5000, 4000, 4000]);
  expect(codesOf(await approveAll(23_000))).toEqual(["settled"]);
  expect(await states()).toEqual([...Array(4).fill("approved"), "blocked"]);
});

test("a row that expired, was rejected, stopped or erased meanwhile gets no vote", async () => {
  const { asks, approveAll, ben, gate } = await withAsks([100, 200, 300]);
  await ben.reject(asks[0].id, { revision: 1 });
  await gate.erase({ subject: "c_1" });
  const outcome = await approveAll(600);
  expect(codesOf(outcome)).toEqual(["settled", "settled"]);
  expect(outcome.decided.map(({ id }) => id)).toEqual([asks[2].id]);

  const stopped = await withAsks([100, 200]);
  await stopped.ben.stop(stopped.asks[0].id);
  expect(codesOf(await stopped.approveAll(300))).toEqual(["settled", "settled"]);

  const late = await withAsks([100, 200]);
  await late.gate.advance("5h");
  expect(codesOf(await late.approveAll(300))).toEqual(["settled", "settled"]);
});

test("a frozen row says so, and does not start when it is approved", async () => {
  const { asks, approveAll, ana, admin, claim, refund } = await withAsks([100]);
  const elsewhere = await refund(100, "c_9", { run: "other" });
  await admin.freeze({ agent: "bot", run: "r" });
  const items = await ana.previewGroup({ items: itemsOf([...asks, elsewhere]) });
  expect(items.map(({ notes }) => notes.includes(words.en.groups.frozen))).toEqual([true, false]);
  await approveAll(100);
  expect(await refusal(claim(asks[0]))).toBe("frozen");
});

test("a row that this person cannot decide says so, whatever else it has", async () => {
  const { refund, approve, ana } = await openDesk();
  const asks = [
    await refund(6000, "c_1", run),
    await refund(100, "c_2", { ...run, user: "ana@example.com", confidence: 0.1 }),
  ];
  await approve(asks[0]);
  const items = await ana.previewGroup({ items: itemsOf(asks) });
  expect(items.map(({ leftOut }) => leftOut.code)).toEqual(["not_eligible", "not_eligible"]);
});

async function withValueOf(type, value) {
  const policy = deskPolicy(({ tools }) => {
    tools.use = { class: "production", args: { it: type } };
  });
  const { propose, ana } = await openDesk({ policy });
  const items = itemsOf([await propose("use", { it: value }, run)]);
  const [{ cells }] = await ana.previewGroup({ items });
  const shown = Object.fromEntries(cells.map(({ name, text }) => [name, text]));
  return { shown, ...(await ana.approveGroup({ items, count: 1 })) };
}

test.each([
  [
    "email",
    '"ben@example.com" <x@other.example>, ana@example.com',
    { "it (outside)": "x@other.example" },
  ],
  ["url", "https://bank.example.other.example/", { "it goes to": "bank.example.other.example" }],
  ["sql", "DELETE FROM t WHERE id = 1", { "What it does": "It deletes rows." }],
  ["object", { a: false, b: "false" }, { "it.a": "false", "it.b": '"false"' }],
  ["object", { a: 10, b: "10", c: "[]" }, { "it.a": "10", "it.b": '"10"', "it.c": '"[]"' }],
  ["string", "1001", { it: "1001" }],
  ["string", "null", { it: '"null"' }],
])("a table shows the %s %j as the gate reads it", async (type, value, expected) => {
  const { shown, decided } = await withValueOf(type, value);
  expect(shown).toMatchObject(expected);
  expect(decided).toHaveLength(1);
});

test.each([
  ["sql", "DELETE FROM t", "No WHERE narrows it"],
  ["sql", "DELETE FROM 't", "cannot tell what it does"],
  ["url", "javascript:alert(1)", "Not a plain web address"],
  ["email", "a@b@other.example", "Unclear who would get this"],
])("the %s %j, which its own page marks in red, must be opened", async (type, value, why) => {
  const { skipped } = await withValueOf(type, value);
  expect(skipped).toMatchObject([{ code: "signal", message: expect.stringContaining(why) }]);
});
