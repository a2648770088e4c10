import { expect, test } from "vitest";
import { logOf } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { ANA, openSite } from "./site.ts";

async function pagesOf(read) {
  const pages = [];
  for (let cursor = undefined; cursor !== null; ) {
    const { items, next } = await read(cursor);
    pages.push(items);
    cursor = next;
  }
  return pages;
}

onEachStore((newStore) => {
  test("a page ends once it passes 8 MiB, and no reader loses or repeats a call", async () => {
    const { gate, agent, refund, as } = await openSite(await newStore());
    const ids = [];
    for (const mebibytes of [0, 3, 3, 0, 3, 3, 0]) {
      const evidence = "x".repeat(mebibytes * 1024 * 1024);
      ids.push((await refund(`c_${ids.length}`, 400, { evidence })).id);
    }

    const pages = await pagesOf((cursor) => agent.list({ order: "oldest", cursor }));
    expect(pages.map((page) => page.map(({ id }) => id))).toEqual([ids.slice(0, 5), ids.slice(5)]);

    const ana = await as(ANA);
    const shown = async (path) => {
      const read = async (cursor) => (await ana(cursor ? `${path}&cursor=${cursor}` : path)).body;
      return (await pagesOf(read)).flat();
    };
    const asks = (entries) =>
      entries.filter(({ event }) => event === "action.pending").map(({ action }) => action);
    expect((await shown("inbox?scope=all")).map(({ id }) => id)).toEqual(ids);
    expect((await shown("history?q=")).map(({ id }) => id)).toEqual(ids.toReversed());
    expect(asks(await shown("audit?q="))).toEqual(ids.toReversed());
    expect(asks(await logOf(gate))).toEqual(ids);
    expect(await gate.audit.verify()).toMatchObject({ ok: true });
  });

  test("a stuck list holds the oldest 20", async () => {
    const site = await openSite(await newStore());
    const ids = [];
    for (let n = 0; n < 21; n++) ids.push((await site.refund(`c_${n}`, 1)).id);
    site.advance(120_000);
    const { body } = await (await site.as(ANA))("overview");
    expect(body.unclaimed.map(({ id }) => id)).toEqual(ids.slice(0, 20));
  });

  test("large calls hide no other from the stuck lists or the budgets", async () => {
    const site = await openSite(await newStore());
    const evidence = "x".repeat(3 * 1024 * 1024);
    const call = { tool: "refund", args: { customer: "c_0", amount: 10 } };
    const early = site.gate.agent("early");
    const { id } = await early.propose(call, "first");
    await early.claim(id, { attempt: id });
    await early.report(id, { attempt: id, outcome: "succeeded" });
    const calls = [];
    for (const n of [1, 2, 3, 4]) calls.push(await site.refund(`c_${n}`, 10, { evidence }));
    const ids = (rows) => rows.map(({ id }) => id);
    site.advance(120_000);
    const ana = await site.as(ANA);
    expect(ids((await ana("overview")).body.unclaimed)).toEqual(ids(calls));

    for (const each of calls) await site.finish(each, "unknown");
    expect(ids((await ana("overview")).body.unknown)).toEqual(ids(calls));

    const { counters } = (await ana("budgets")).body.find(({ name }) => name === "small");
    expect(counters).toEqual([
      { holder: "bot", used: 4000 },
      { holder: "early", used: 1000 },
    ]);
  });
});
