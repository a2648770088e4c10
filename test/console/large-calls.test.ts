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
});
