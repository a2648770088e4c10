import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, it, onTestFinished, vi } from "vitest";
import { Writer } from "../../src/gate/writer.ts";
import { migrations } from "../../src/store/migrations/index.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { withDrills } from "../oversight/drills-stage.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, onPostgres, scratchFolder } from "../support/stores.ts";
import { contentsOf, on, query, reopen, withKeysOf } from "./stores.ts";

const DAY = 86_400_000;

async function backUp(store) {
  const file = join(scratchFolder(), "gate.backup");
  const { code, stderr } = await on(store, "backup", file);
  expect(code, stderr).toBe(0);
  return file;
}

/** One action in each unfinished state and one finished, and a second tenant. */
async function busyDesk(store, options = {}) {
  const desk = await openDesk({ ...store, ...options });
  const pending = await desk.refund(400, "c_1", { key: "first" });
  const approved = await desk.approve(await desk.refund(400, "c_2"));
  const allowed = await desk.refund(10, "c_3");
  const running = await desk.refund(10, "c_4");
  const done = await desk.refund(10, "c_5");
  await desk.claim(running);
  await desk.claim(done);
  await desk.report(done, "succeeded");
  const suggested = await desk.propose("file_report", { text: "x" });
  const noApprovers = await desk.propose("search", {});
  const loja = await desk.refund(400, "c_1", { as: desk.gate.agent("bot", { tenant: "loja" }) });
  const unfinished = [pending, approved, allowed, running, suggested, noApprovers];
  return { ...desk, pending, running, done, loja, unfinished };
}

async function expectInDoubt(gate, desk) {
  for (const tenant of ["default", "loja"]) {
    const admin = gate.admin({ tenant });
    const freezes = await admin.freezes();
    expect(freezes).toMatchObject([{ agent: undefined, run: undefined }]);
    await admin.unfreeze(freezes[0].id);
  }
  for (const { id } of desk.unfinished) {
    expect(await gate.admin().get(id)).toMatchObject({
      state: "unknown",
      reason: { code: "restored", message: expect.stringContaining("may have run already") },
    });
    expect(await refusal(gate.executor().claim(id, { attempt: "first" }))).toBe("wrong_state");
  }
  const { reason } = await gate.admin({ tenant: "loja" }).get(desk.loja.id);
  expect(reason.message).toContain("pode já ter sido executada");
  expect((await gate.admin().get(desk.done.id)).state).toBe("succeeded");
  expect(await gate.audit.verify()).toMatchObject({ ok: true });
}

/** Makes the nth write of a restore fail, as a full disk would. */
function failWrite(nth) {
  const { submit } = Writer.prototype;
  let count = 0;
  const spy = vi.spyOn(Writer.prototype, "submit").mockImplementation(function (command) {
    const fails = command.name === "restore" && ++count === nth;
    return fails ? Promise.reject(new Error("no space")) : submit.call(this, command);
  });
  onTestFinished(() => spy.mockRestore());
}

onEachStore((newStore) => {
  it("never lets an approval that was spent after the backup be spent again", async () => {
    const store = await newStore();
    const desk = await busyDesk(store);
    const file = await backUp(store);
    await desk.claim(await desk.approve(desk.pending));

    const target = withKeysOf(store, await newStore());
    const { stdout } = await on(target, "restore", file, "--json");
    expect(JSON.parse(stdout).tenants).toEqual([
      { tenant: "default", unknown: 6 },
      { tenant: "loja", unknown: 1 },
    ]);
    const gate = await reopen(target);
    const refund = (key, customer, amount) =>
      gate.agent("bot").propose({ tool: "refund", args: { customer, amount } }, key);
    expect((await refund("new", "c_9", 1)).reason.code).toBe("frozen");
    await expectInDoubt(gate, desk);

    const ana = gate.reviewer(await gate.token("ana@example.com"));
    const { id } = desk.pending;
    expect((await ana.list({ state: "unknown" })).items.map((each) => each.id)).toContain(id);
    expect(await refusal(ana.approve(id, { revision: 1 }))).toBe("wrong_state");
    expect(await refusal(gate.agent("bot").cancel(id))).toBe("wrong_state");
    expect(await refund("first", "c_1", 400)).toMatchObject({ id, state: "unknown" });
    expect((await refund("again", "c_3", 10)).reason.code).toBe("hold_needs_approval");
    expect((await ana.resolve(id, { outcome: "succeeded" })).state).toBe("succeeded");
    const late = { attempt: "first", outcome: "succeeded" };
    expect((await gate.executor().report(desk.running.id, late)).state).toBe("succeeded");

    const restored = (await logOf(gate)).filter(({ event }) => event === "store.restored");
    expect(restored.map(({ tenant }) => tenant)).toEqual(["default", "loja"]);
  });

  it("does not say that nothing ran when the deadlines passed after the backup", async () => {
    const store = await newStore();
    const desk = await busyDesk(store, { clock: fakeClock(Date.now() - 3 * DAY) });
    const target = withKeysOf(store, await newStore());
    await on(target, "restore", await backUp(store));
    await expectInDoubt(await reopen(target), desk);
  });

  it("counts what may have run against the caps, until a person says that it did not", async () => {
    const store = await newStore();
    const { id } = await (await openDesk(store)).refund(15_000);
    const target = withKeysOf(store, await newStore());
    await on(target, "restore", await backUp(store));
    await on(target, "unfreeze");
    const gate = await reopen(target);
    const call = { tool: "refund", args: { customer: "c_2", amount: 6000 } };
    expect((await gate.agent("bot").propose(call, "a")).state).toBe("blocked");
    await gate.admin().resolve(id, { outcome: "failed" });
    expect((await gate.agent("bot").propose(call, "b")).state).toBe("pending");
  });

  it("withdraws a waiting drill, and doubts a run whose contents were erased", async () => {
    const store = await newStore();
    const { written, refund, claim, gate: live } = await withDrills(await openDesk(store));
    const [drill, running] = [await written(), await refund(10, "c_erased")];
    await claim(running);
    await live.erase({ subject: "c_erased" });
    const target = withKeysOf(store, await newStore());
    const { stdout } = await on(target, "restore", await backUp(store), "--json");
    expect(JSON.parse(stdout).tenants).toEqual([{ tenant: "default", unknown: 1 }]);
    const admin = (await reopen(target)).admin();
    expect((await admin.get(drill.id)).reason.code).toBe("drill_withdrawn");
    expect(await admin.get(running.id)).toMatchObject({ state: "unknown", args: null });
  });

  it("backs up one moment of a store that is being written to", async () => {
    const store = await newStore();
    const desk = await openDesk(store);
    const batch = (size) => Array.from({ length: size }, (_, n) => desk.propose("search", { n }));
    await Promise.all(batch(450));
    let writing = true;
    const writes = (async () => {
      while (writing) await Promise.all(batch(3));
    })();
    const file = await backUp(store).finally(() => {
      writing = false;
    });
    await writes;
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readdirSync(join(file, ".."))).toEqual(["gate.backup"]);
    const hashKey = readFileSync(join(store.data, "keys", "hash.key"), "utf8").trim();
    expect(readFileSync(file, "latin1")).not.toMatch(new RegExp(`PRIVATE KEY|${hashKey}`));

    const target = withKeysOf(store, await newStore());
    const { stdout } = await on(target, "restore", file, "--json");
    expect(JSON.parse(stdout).tenants[0].unknown).toBeGreaterThanOrEqual(450);
    expect(await query(target, "SELECT id FROM actions WHERE state <> 'unknown'")).toEqual([]);
  });

  it("overwrites neither a store nor a file", async () => {
    const store = await newStore();
    await busyDesk(store);
    const file = await backUp(store);
    const [bytes, before] = [readFileSync(file), await contentsOf(store)];
    expect(await on(store, "restore", file)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already holds a store"),
    });
    expect((await on(store, "backup", file)).stderr).toContain("exists already");
    expect(await contentsOf(store)).toEqual(before);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });

  it("leaves nothing usable if it breaks off, and can be run again", async () => {
    const store = await newStore();
    const desk = await busyDesk(store);
    const file = await backUp(store);
    const target = withKeysOf(store, await newStore());
    failWrite(4);
    expect((await on(target, "restore", file)).stderr).toContain("no space");
    expect(await query(target, "SELECT id FROM actions")).toEqual([]);
    expect(readdirSync(target.data).join()).not.toContain("partial");
    expect((await on(target, "restore", file)).code).toBe(0);
    await expectInDoubt(await reopen(target), desk);
  });

  it("marks a store in place, which is closed to all until that has finished", async () => {
    const store = await newStore();
    const desk = await busyDesk(store);
    const file = await backUp(store);
    failWrite(2);
    expect((await on(store, "restore --in-place")).code).toBe(1);
    await expect(reopen(store)).rejects.toThrow("has not finished");
    expect(await refusal(desk.claim(desk.unfinished[1]))).toBe("store_unavailable");
    expect((await on(store, "restore", file)).stderr).toContain("already holds a store");
    expect((await on(store, "restore --in-place")).code).toBe(0);
    await expectInDoubt(desk.gate, desk);
  });

  it("shows the lost entries to whoever holds a newer checkpoint", async () => {
    const store = await newStore();
    const desk = await busyDesk(store);
    const checkpointed = async () => {
      const file = join(scratchFolder(), "checkpoint");
      writeFileSync(file, await desk.gate.audit.checkpoint());
      return file;
    };
    const older = await checkpointed();
    const file = await backUp(store);
    await desk.approve(desk.pending);
    const newer = await checkpointed();
    const target = withKeysOf(store, await newStore());
    await on(target, "restore", file);
    expect((await on(target, "audit verify --checkpoint", older)).code).toBe(0);
    expect((await on(target, "audit verify --checkpoint", newer)).stdout).toContain("rewritten");
  });
});

const sqlite = () => ({ data: scratchFolder() });

onPostgres((newStore) => {
  it("restores a backup of either database into the other", async () => {
    for (const [store, empty] of [
      [sqlite(), await newStore()],
      [await newStore(), sqlite()],
    ]) {
      const desk = await busyDesk(store);
      await on(withKeysOf(store, empty), "restore", await backUp(store));
      await expectInDoubt(await reopen(empty), desk);
    }
  });
});

it("needs the store's own keys, and makes none", async () => {
  const [store, bare, other] = [sqlite(), sqlite(), sqlite()];
  await Promise.all([busyDesk(store), openDesk(other)]);
  const file = await backUp(store);
  expect((await on(bare, "restore", file)).stderr).toContain("There are no keys in");
  expect(readdirSync(bare.data)).toEqual([]);
  expect((await on(withKeysOf(other, bare), "restore", file)).stderr).toContain("other keys");
  expect(readdirSync(bare.data)).toEqual(["keys"]);
});

it("restores with keys that lack a later rotation, once that key is given up", async () => {
  const store = sqlite();
  await (await reopen(store)).close();
  const target = withKeysOf(store, sqlite());
  await on(store, "signing-keys rotate grant");
  expect((await on(target, "restore", await backUp(store))).code).toBe(0);
  expect(await refusal(reopen(target))).toBe("wrong_keys");
  await on(target, "signing-keys replace-lost");
  expect(await refusal(reopen(target))).toBe("not refused");
});

it("deletes what a killed backup left a day ago, and not what one is writing", async () => {
  const [store, folder] = [sqlite(), scratchFolder()];
  await openDesk(store);
  for (const [name, age] of Object.entries({
    "a.partial-abc123": 2 * DAY,
    "b.partial-abc123": 0,
  })) {
    const file = join(folder, name, "askfirst.db");
    mkdirSync(join(folder, name));
    writeFileSync(file, "");
    utimesSync(file, new Date(), new Date(Date.now() - age));
  }
  await on(store, "backup", join(folder, "c"));
  expect(readdirSync(folder).sort()).toEqual(["b.partial-abc123", "c"]);
});

it("will not run a backup that was simply copied into place", async () => {
  const store = sqlite();
  const desk = await busyDesk(store);
  const target = withKeysOf(store, sqlite());
  copyFileSync(await backUp(store), join(target.data, "askfirst.db"));
  await expect(reopen(target)).rejects.toThrow("is a backup");
  await on(target, "restore --in-place");
  await expectInDoubt(await reopen(target), desk);
});

const altering = (sql) => (file) => {
  const connection = new DatabaseSync(file);
  connection.exec(sql);
  connection.close();
};

it.each([
  ["cut short", (file) => writeFileSync(file, readFileSync(file).subarray(0, 50_000)), "damaged"],
  ["empty", (file) => writeFileSync(file, ""), "was not made by"],
  ["some other file", (file) => writeFileSync(file, "text\n".repeat(500)), "was not made by"],
  ["altered", altering("UPDATE actions SET state = 'failed'"), "does not verify"],
  [
    "from a newer version",
    altering(`UPDATE settings SET value = '${migrations.length + 1}' WHERE name = 'version'`),
    "Upgrade",
  ],
])("refuses a backup that is %s", async (_name, spoil, message) => {
  const store = sqlite();
  await busyDesk(store);
  const file = await backUp(store);
  spoil(file);
  const target = withKeysOf(store, sqlite());
  const { code, stderr } = await on(target, "restore", file);
  expect(code).toBeGreaterThan(0);
  expect(stderr).toContain(message);
  expect(await query(target, "SELECT id FROM actions")).toEqual([]);
});

it("brings the backup of an older version up to date", async () => {
  const store = sqlite();
  const desk = await busyDesk(store);
  const file = await backUp(store);
  migrations.push(() => "CREATE TABLE later AS SELECT id FROM actions");
  onTestFinished(() => migrations.pop());
  const target = withKeysOf(store, sqlite());
  expect((await on(target, "restore", file)).stderr).toContain("Next");
  expect(await query(target, "SELECT id FROM later")).toHaveLength(8);
  await expectInDoubt(await reopen(target), desk);
});

it("keeps the backup of an altered store as evidence, and fails", async () => {
  const store = sqlite();
  await busyDesk(store, { verify: false });
  await query(store, "DELETE FROM audit WHERE seq = 3");
  const file = join(scratchFolder(), "gate.backup");
  expect(await on(store, "backup", file)).toMatchObject({ code: 1 });
  expect(statSync(file).size).toBeGreaterThan(0);
  expect((await on(store, "restore --in-place")).stderr).toContain("does not verify");
});
