import { expect, test } from "vitest";
import { needsActiveAcceptance, signalsFor } from "../../src/gate/signals.ts";
import { wordSignal } from "../../src/messages/signals.ts";
import { operator } from "../../src/people/actor.ts";
import { onEachStore } from "../support/stores.ts";
import { openSite } from "./site.ts";

async function withHistory(store) {
  const site = await openSite(store);
  const read = ({ id }) => site.core.read(operator("default", "cli"), id);
  const signals = async (action) => signalsFor(site.core, await read(action));
  return {
    ...site,
    signals,
    words: async (action) =>
      (await signals(action)).map((each) => `${each.flagged ? "! " : ""}${wordSignal(each, "en")}`),
    needsTyping: async (action) => needsActiveAcceptance(await read(action), await signals(action)),
    async pay(asked) {
      if (asked.state === "pending") await site.bo.approve(asked.id, { revision: 1 });
      await site.finish(asked);
    },
  };
}

onEachStore((newStore) => {
  test("an amount is flagged only when it is also larger than nearly all before it", async () => {
    const { refund, pay, words, needsTyping } = await withHistory(await newStore());
    for (const [at, amount] of [60, 60, 100, 100, 900].entries())
      await pay(await refund(`c_${at}`, amount));
    const ordinary = await refund("c_0", 400);
    expect(await words(ordinary)).toEqual([
      "4× this tool's usual amount of $100.00.",
      "1 other action of this kind on this target in 30 days.",
    ]);
    expect(await needsTyping(ordinary)).toBe(false);
    const odd = await refund("c_9", 1250);
    expect(await words(odd)).toEqual([
      "! 12× this tool's usual amount of $100.00.",
      "A first-time recipient.",
    ]);
    expect(await needsTyping(odd)).toBe(true);
  });

  test("rejections, duplicates and repeats count for 30 days, within the tenant", async () => {
    const { gate, refund, pay, words, bo, advance } = await withHistory(await newStore());
    for (const amount of [100, 200, 300]) await pay(await refund("c_1", amount, { run: "r1" }));
    await bo.reject((await refund("c_1", 999)).id, { revision: 1, scope: "call" });
    await gate
      .agent("bot", { tenant: "other" })
      .propose({ tool: "refund", args: { customer: "c_1", amount: 200 } }, "k");
    expect(await words(await refund("c_1", 200, { run: "r2" }))).toEqual([
      "! Someone rejected an action like this one in the last 30 days.",
      "! The same call already ran in another run.",
      "! 3 other actions of this kind on this target in 30 days.",
    ]);
    advance(31 * 86_400_000);
    expect(await words(await refund("c_1", 200, { run: "r3" }))).toEqual([]);
  });

  test("low confidence, and budgets that are nearly spent", async () => {
    const { refund, pay, words } = await withHistory(await newStore());
    for (const customer of ["c_1", "c_2"]) await pay(await refund(customer, 45));
    expect(await words(await refund("c_3", 45))).toContain('The allowance "small" is 90% spent.');
    expect(await words(await refund("c_4", 17_000, { confidence: 0.4 }))).toEqual([
      "! The agent itself is only 40% confident.",
      '! This would bring the cap "all" to 85%.',
      "A first-time recipient.",
    ]);
  });

  test("a signal gives away no personal amount or target", async () => {
    const { propose, pay, signals } = await withHistory(await newStore());
    const salary = (employee, amount) => propose("pay_salary", { employee, amount, pin: "1111" });
    for (const name of "abcde") await pay(await salary(name, 700));
    expect(await signals(await salary("Eva", 7000))).toEqual([
      { code: "unusual_amount", flagged: true },
      { code: "new_recipient", flagged: false, count: 1 },
    ]);
  });
});
