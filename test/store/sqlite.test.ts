import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { openGate } from "../../src/index.ts";
import { openDatabase } from "../../src/store/open.ts";
import { openDesk, refusal } from "../support/desk.ts";
import { scratchFolder } from "../support/stores.ts";

it("syncs every commit, overwrites what it deletes and keeps the file private", async () => {
  const data = scratchFolder();
  const { database } = coreOf((await openDesk({ data })).gate);
  const pragma = async (name) => (await database.all(`PRAGMA ${name}`))[0][name];
  expect(await Promise.all(["journal_mode", "synchronous", "secure_delete"].map(pragma))).toEqual([
    "wal",
    2,
    1,
  ]);
  for (const file of ["askfirst.db", "askfirst.db-wal"])
    expect(statSync(join(data, file)).mode & 0o077).toBe(0);
});

it("runs nothing and loses nothing when the disk is full, and goes on once there is room", async () => {
  const { gate, bot, refund, stateOf } = await openDesk({ data: scratchFolder() });
  const { database } = coreOf(gate);
  const earlier = await refund(400);
  let runs = 0;
  const pay = () =>
    bot.guard("refund", () => runs++)({ customer: "c_2", amount: 5, note: "x".repeat(50_000) });
  await database.all("PRAGMA max_page_count = 1");
  await expect(pay()).rejects.toMatchObject({
    code: "store_full",
    message: expect.stringContaining("full"),
  });
  expect([runs, await stateOf(earlier)]).toEqual([0, "pending"]);
  await database.all("PRAGMA max_page_count = 100000");
  expect([(await pay()).state, runs]).toEqual(["succeeded", 1]);
});

it("names a full disk for a write outside a transaction too", async () => {
  const { database } = coreOf((await openDesk({ data: scratchFolder() })).gate);
  await database.all("PRAGMA max_page_count = 1");
  const write = database.all("INSERT INTO outbox_memos VALUES (?, 1, 1)", ["x".repeat(500_000)]);
  expect(await refusal(write)).toBe("store_full");
});

it.each([
  "INSERT INTO outbox_memos VALUES ('memo', 1, 1)",
  "DELETE FROM outbox RETURNING id",
  "VACUUM",
])("waits for another writer before it runs %s", async (sql) => {
  const data = scratchFolder();
  const { database } = coreOf((await openDesk({ data })).gate);
  const other = await openDatabase(data);
  onTestFinished(() => other.close());
  let outcome = null;
  await other.transact("lock", async () => {
    outcome = refusal(database.all(sql));
    // Queued behind the first try, so the lock is still held when that is made.
    await database.all("SELECT 1");
  });
  expect(await outcome).toBe("not refused");
});

it("refuses to open a store with keys other than its own", async () => {
  const data = scratchFolder();
  await (await openGate({ data, policy: null })).close();
  rmSync(join(data, "keys"), { recursive: true });
  expect(await refusal(openGate({ data, policy: null }))).toBe("wrong_keys");
});

it("keeps a data folder that it makes, and so its keys, out of Git", async () => {
  const data = join(scratchFolder(), ".askfirst");
  await (await openGate({ data, policy: null })).close();
  expect(readFileSync(join(data, ".gitignore"), "utf8")).toBe("*\n");
});

it("says so when the file is not a database", async () => {
  const data = scratchFolder();
  writeFileSync(join(data, "askfirst.db"), "version: 1\n".repeat(100));
  await expect(openGate({ data, policy: null })).rejects.toThrow(/not a database/);
});
