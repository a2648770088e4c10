import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { ANA, BO, openSite } from "./site.ts";

/** Opens the page's stream, and counts the changes that it tells of. */
async function follow({ url }, { cookie }) {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const headers = { cookie, "x-askfirst-console": "1" };
  const response = await fetch(`${url}/console/changes`, { headers, signal: leaving.signal });
  let text = "";
  const read = async () => {
    for await (const piece of response.body) text += Buffer.from(piece);
  };
  read().catch(() => {});
  const told = () => text.split("data: changed").length - 1;
  return { status: response.status, told, close: () => leaving.abort() };
}

const until = (read) => expect.poll(read, { timeout: 20_000 });

test("a page hears only of actions that its person may see", async () => {
  const site = await openSite();
  const [asAna, asBo] = [await site.as(ANA), await site.as(BO)];
  const [ana, bo] = [await follow(site, asAna), await follow(site, asBo)];
  await until(() => [ana.told(), bo.told()]).toEqual([1, 1]);
  await site.propose("purge", { table: "carts" });
  await until(ana.told).toBe(2);
  // Longer than the stream's pause, after which a message that was held back would come.
  await sleep(700);
  expect(bo.told()).toBe(1);
  await site.refund("c_1", 400);
  await until(bo.told).toBe(2);
});

test("a session has a hundred streams, and gets back those that close", async () => {
  const site = await openSite();
  const [ana, bo] = [await site.as(ANA), await site.as(BO)];
  const streams = await Promise.all(Array.from({ length: 100 }, () => follow(site, bo)));
  expect(new Set(streams.map(({ status }) => status))).toEqual(new Set([200]));
  expect([(await follow(site, bo)).status, (await follow(site, ana)).status]).toEqual([429, 200]);
  streams[0].close();
  await until(async () => (await follow(site, bo)).status).toBe(200);
});
