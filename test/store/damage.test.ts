import {
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { storeTables } from "../../src/store/copy.ts";
import { on, query, reopen, withKeysOf } from "../operations/stores.ts";
import { openDesk, refusal } from "../support/desk.ts";
import { onEachStore, onPostgres, scratchFolder } from "../support/stores.ts";

const file = ({ data }, suffix = "") => join(data, `askfirst.db${suffix}`);

/** What a kill leaves behind: the files as they are while the gate is open. */
function killed(store) {
  const data = scratchFolder();
  cpSync(store.data, data, { recursive: true, filter: (name) => !name.endsWith("-shm") });
  return { data };
}

async function closedStore() {
  const store = { data: scratchFolder() };
  const { gate, refund } = await openDesk({ ...store, verify: false });
  await refund(400, "c_1", { rationale: "x".repeat(4000) });
  await gate.close();
  await query(store, "PRAGMA wal_checkpoint(TRUNCATE)");
  return killed(store);
}

it.each([
  ["by a byte", (size) => size - 1],
  ["by a page", (size) => size - 8192],
  ["by half", (size) => Math.floor(size / 2)],
  ["to a byte", () => 1],
  ["to nothing", () => 0],
])("refuses a file that was cut %s, also with no record of its heads", async (_name, cut) => {
  const store = await closedStore();
  rmSync(join(store.data, "heads"), { recursive: true, force: true });
  const size = cut(statSync(file(store)).size);
  truncateSync(file(store), size);
  await expect(reopen(store)).rejects.toThrow(/askfirst\.db is damaged.*askfirst restore/);
  if (size !== 1) expect(statSync(file(store)).size).toBe(size);
});

it("refuses a file that was cut short beneath its write-ahead log", async () => {
  const live = await closedStore();
  await (await openDesk(live)).refund(400, "c_2");
  const store = killed(live);
  truncateSync(file(store), Math.floor(statSync(file(store)).size / 16384) * 8192);
  await expect(reopen(store)).rejects.toThrow("is damaged");
});

it("starts no empty store where one was deleted", async () => {
  const store = await closedStore();
  for (const suffix of ["", "-wal"]) rmSync(file(store, suffix), { force: true });
  await expect(reopen(store)).rejects.toThrow("is missing");
  expect((await on(store, "pending")).stderr).toContain("is missing");
  expect(existsSync(file(store))).toBe(false);
});

it("gives no second grant when the write-ahead log loses a claim", async () => {
  const live = { data: scratchFolder() };
  const desk = await openDesk(live);
  const action = await desk.approve(await desk.refund(400));
  const before = statSync(file(live, "-wal")).size;
  await desk.claim(action);
  const store = killed(live);
  truncateSync(file(store, "-wal"), before);
  await expect(reopen(store)).rejects.toThrow(/lost commits.*restore --in-place/);
  expect((await on(store, "restore --in-place")).code).toBe(0);
  const gate = await reopen(store);
  expect((await gate.admin().get(action.id)).state).toBe("unknown");
});

it.each([
  ["as it was", () => {}],
  ["old", (head, old) => writeFileSync(head, old)],
  ["empty", (head) => writeFileSync(head, "")],
  ["torn", (head) => writeFileSync(head, readFileSync(head, "utf8").replace('"seq":', '"seq":9'))],
])("opens after a kill or power cut that left the record of its heads %s", async (_name, spoil) => {
  const live = { data: scratchFolder() };
  const desk = await openDesk(live);
  const [name] = readdirSync(join(live.data, "heads/sqlite"));
  const old = readFileSync(join(live.data, "heads/sqlite", name));
  const { id } = await desk.refund(400, "c_1", { evidence: "x".repeat(50_000) });
  const store = killed(live);
  spoil(join(store.data, "heads/sqlite", name), old);
  expect((await (await reopen(store)).admin().get(id)).state).toBe("pending");
});

it("refuses an older copy of the file, even one that has since grown past the newer", async () => {
  const store = await closedStore();
  const fork = killed(store);
  for (const [each, calls] of [
    [store, 1],
    [fork, 5],
  ]) {
    const { gate, propose } = await openDesk({ ...each, verify: false });
    for (let n = 0; n < calls; n++) await propose("search", { n });
    await gate.close();
    await query(each, "PRAGMA wal_checkpoint(TRUNCATE)");
  }
  const mixed = killed(store);
  copyFileSync(file(fork), file(mixed));
  await expect(reopen(mixed)).rejects.toThrow("lost commits");
});

onPostgres((newStore) => {
  it("closes the store to every node once one finds that a failover lost a claim", async () => {
    const store = await newStore();
    const desk = await openDesk({ ...store, verify: false });
    const action = await desk.approve(await desk.refund(400));
    const other = await reopen(withKeysOf(store, { ...store, data: scratchFolder() }));
    const tables = (await storeTables()).map(({ name }) => name);
    for (const name of tables) await query(store, `CREATE TABLE old_${name} AS TABLE ${name}`);
    await desk.claim(action);
    for (const name of tables) {
      await query(
        store,
        `WITH gone AS (DELETE FROM ${name} RETURNING 1)
        INSERT INTO ${name} SELECT * FROM old_${name} WHERE (SELECT COUNT(*) FROM gone) >= 0`,
      );
    }

    await expect(desk.claim(action, "second")).rejects.toThrow("lost commits");
    await expect(other.executor().claim(action.id, { attempt: "x" })).rejects.toThrow(
      "lost commits",
    );
    const elsewhere = withKeysOf(store, { ...store, data: scratchFolder() });
    expect((await on(elsewhere, "restore --in-place")).code).toBe(0);
    expect(await refusal(desk.claim(action, "second"))).toBe("wrong_state");
    expect(await refusal(reopen(store))).toBe("not refused");
  });

  it("refuses a database that was emptied", async () => {
    const store = await newStore();
    await (await openDesk({ ...store, verify: false })).gate.close();
    await query(store, `DROP TABLE ${(await storeTables()).map(({ name }) => name)}`);
    await expect(reopen(store)).rejects.toThrow("lost commits");
  });
});

onEachStore((newStore) => {
  const keysOf = ({ data }) => readdirSync(join(data, "keys")).sort();
  const lose = ({ data }, name) => rmSync(join(data, "keys", name), { recursive: true });

  it.each(["grant-1.pem", "checkpoint-1.pem", "checkpoint-2.pem", "hash.key"])(
    "refuses to start without %s, and makes no key",
    async (name) => {
      const store = await newStore();
      await (await openDesk({ ...store, verify: false })).gate.close();
      await on(store, "signing-keys rotate checkpoint");
      lose(store, name);
      const before = keysOf(store);
      await expect(reopen(store)).rejects.toMatchObject({
        code: "wrong_keys",
        message: expect.stringContaining("missing"),
      });
      expect(keysOf(store)).toEqual(before);
    },
  );

  it("makes no keys for a store that has lost them all", async () => {
    const store = await newStore();
    await (await reopen(store)).close();
    lose(store, "");
    expect(await refusal(reopen(store))).toBe("wrong_keys");
    expect(existsSync(join(store.data, "keys"))).toBe(false);
  });

  it("does not publish a revoked key again when its mark is lost", async () => {
    const store = await newStore();
    const gate = await reopen(store);
    const { kid } = gate.jwks().keys[0];
    await on(store, "signing-keys rotate grant");
    coreOf(gate).keyring.revoke(kid);
    await (await reopen(store)).close();
    gate.jwks();
    lose(store, `${kid}.revoked`);
    expect(await refusal(reopen(store))).toBe("wrong_keys");
    expect(() => gate.jwks()).toThrow("is missing");
  });

  it.each(["grant-1.pem", "grant-2.pem", "checkpoint-1.pem"])(
    "starts again once the lost %s is given up",
    async (name) => {
      const store = await newStore();
      await (await reopen(store)).close();
      await on(store, "signing-keys rotate grant");
      lose(store, name);
      const { code, stdout } = await on(store, "signing-keys replace-lost");
      expect([code, stdout]).toEqual([0, expect.stringMatching(/Revoked the lost.*Made the key/s)]);
      const desk = await openDesk(store);
      expect((await desk.claim(await desk.refund(5))).grant).toEqual(expect.any(String));
    },
  );
});

it("finishes making keys after a first start that was cut off", async () => {
  const store = { data: scratchFolder() };
  const other = await closedStore();
  cpSync(join(other.data, "keys/hash.key"), join(store.data, "keys/hash.key"));
  writeFileSync(join(store.data, "keys/.unfinished"), "");
  expect((await reopen(store)).jwks().keys).toHaveLength(2);
});
