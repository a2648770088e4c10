import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { propose, small, stage } from "../server/stage.ts";
import { deskPolicy, openDesk, refusal } from "../support/desk.ts";
import { canStartCluster, sql, startCluster } from "../support/postgres.ts";
import { scratchFolder } from "../support/stores.ts";

const disk = vi.hoisted(() => ({ isFull: false }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const statfsSync = (path) => ({
    ...fs.statfsSync(path),
    ...(disk.isFull && { bavail: 0, bfree: 0 }),
  });
  return { ...fs, statfsSync };
});

const fullAt = (data) => ({
  status: 503,
  body: { code: "store_full", detail: `The disk that holds ${join(data, "askfirst.db")} is full.` },
});

it("is not ready while the disk has no room, before any write has failed", async () => {
  const data = scratchFolder();
  const at = await stage({ data });
  disk.isFull = true;
  const reply = await at.send("GET", "/readyz");
  disk.isFull = false;
  expect(reply).toMatchObject(fullAt(data));
  expect((await at.send("GET", "/readyz")).status).toBe(200);
});

it("is not ready once writes fail for room, and finds by itself that they work again", async () => {
  const data = scratchFolder();
  const at = await stage({ data });
  const agent = await at.program(["agent"], { retryFor: 0 });
  await at.core.database.all("PRAGMA max_page_count = 1");
  const large = { ...small, note: "x".repeat(50_000) };
  expect(await refusal(propose(agent, large))).toBe("store_full");
  expect(await at.send("GET", "/readyz")).toMatchObject(fullAt(data));
  await at.core.database.all("PRAGMA max_page_count = 100000");
  expect((await at.send("GET", "/readyz")).status).toBe(200);
});

it.skipIf(!canStartCluster)(
  "is not ready on a read-only standby (needs postgresql installed)",
  async () => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const at = await stage({ database: cluster.url });
    await sql(cluster.url, "CHECKPOINT");
    await cluster.crash();
    await cluster.startAsStandby();
    await vi.waitFor(async () => {
      const { status, body } = await at.send("GET", "/readyz");
      expect([status, body.detail]).toEqual([503, expect.stringContaining("read-only standby")]);
    }, 30_000);
    const database = `${cluster.url}?target_session_attrs=read-write`;
    await expect(openDesk({ database })).rejects.toThrow("read-only standby");
  },
);

it("warns of retention that fails, tries again soon, and forgets it once it works", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warned.mockRestore());
  const policy = deskPolicy((document) => {
    document.retention = { results: "1d" };
  });
  const { database, upkeep } = coreOf((await openDesk({ policy })).gate);
  await database.all("ALTER TABLE retention RENAME TO mislaid");
  await vi.advanceTimersByTimeAsync(121_000);
  expect([upkeep.failing(), upkeep.failures("retention")]).toEqual([["retention"], 2]);
  expect(warned.mock.calls).toEqual([
    [expect.stringMatching(/Retention failed.*no such table/), "AskfirstWarning"],
  ]);
  await database.all("ALTER TABLE mislaid RENAME TO retention");
  await vi.advanceTimersByTimeAsync(61_000);
  expect(upkeep.failing()).toEqual([]);
});

it("shows a failing job in both health checks and in the metrics", async () => {
  const at = await stage();
  at.core.upkeep.report = () => {};
  await at.core.upkeep.run("retention", () => at.core.database.all("SELECT * FROM mislaid"));
  const failing = ["retention"];
  expect(await at.send("GET", "/healthz")).toMatchObject({
    status: 200,
    body: { status: "degraded", failing },
  });
  expect(await at.send("GET", "/readyz")).toMatchObject({ status: 200, body: { failing } });
  const { key } = await at.program(["auditor"]);
  const headers = { authorization: `Bearer ${key}` };
  expect(await (await fetch(`${at.url}/metrics`, { headers })).text()).toContain(
    'askfirst_upkeep_failures_total{task="retention"} 1',
  );
});
