import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { moveStore } from "../../src/gate/move.ts";
import * as lockouts from "../../src/store/lockout.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onPostgres, scratchFolder } from "../support/stores.ts";
import { contentsOf, on, query, reopen } from "./stores.ts";

onPostgres((newStore) => {
  async function stores(options = {}) {
    const source = { data: scratchFolder() };
    const desk = await openDesk({ ...source, ...options });
    const approved = await desk.approve(await desk.refund(400));
    const target = async () => ({ ...(await newStore()), data: source.data });
    return { source, desk, approved, target: await target(), another: target };
  }
  const claim = (gate, { id }) => gate.executor().claim(id, { attempt: "there" });

  it("carries every row over, and the approval can be spent only in PostgreSQL", async () => {
    const { source, desk, approved, target, another } = await stores();
    await desk.reject(await desk.refund(400, "ação 🙂 \\ \u0000 ?"));
    await desk.refund(10, "c_2", { as: desk.gate.agent("bot", { tenant: "loja" }) });
    await Promise.all(Array.from({ length: 250 }, (_, n) => desk.propose("search", { n })));
    const { audit, tenants: _, ...before } = await contentsOf(source);

    expect(await on(target, "move")).toMatchObject({ code: 0 });
    const after = await contentsOf(target);
    expect(after).toMatchObject(before);
    const added = after.audit.filter((row) => !audit.includes(row)).map((row) => JSON.parse(row));
    expect(added.map(({ event }) => event)).toEqual(["store.moved", "store.moved"]);
    expect(after.audit).toHaveLength(audit.length + 2);

    expect(await refusal(desk.claim(approved))).toBe("store_unavailable");
    await expect(reopen(source)).rejects.toThrow("was moved to PostgreSQL");
    expect((await on(await another(), "move")).stderr).toContain("was moved");
    expect((await on(source, "restore --in-place")).stderr).toContain("was moved");
    const gate = await reopen(target);
    expect((await claim(gate, approved)).action.state).toBe("running");
    expect(await gate.audit.verify()).toMatchObject({ ok: true });
  });

  it("starts no empty store in place of the moved file, once that is deleted", async () => {
    const { source, desk, target } = await stores({ verify: false });
    await desk.gate.close();
    await on(target, "move");
    rmSync(join(source.data, "askfirst.db"));
    await expect(reopen(source)).rejects.toThrow("store is in PostgreSQL");
    const backup = `backup ${join(scratchFolder(), "backup")}`;
    for (const command of ["erase --subject c_1", backup, "restore --in-place"]) {
      expect((await on(source, command)).stderr).toContain("store is in PostgreSQL");
    }
    expect((await on(target, "move")).stderr).toContain("no SQLite store");
  });

  it("starts no SQLite store beside the keys of one that began in PostgreSQL", async () => {
    const store = await newStore();
    await openDesk(store);
    await expect(reopen({ data: store.data })).rejects.toThrow("store is in PostgreSQL");
  });

  it("loses no write that was acknowledged while it started", async () => {
    const { desk, target } = await stores();
    const acknowledged = [];
    const writing = refusal(
      (async () => {
        for (;;) acknowledged.push((await desk.propose("search", {})).id);
      })(),
    );
    expect((await on(target, "move")).code).toBe(0);
    expect(await writing).toBe("store_unavailable");
    const moved = await query(target, "SELECT id FROM actions WHERE tool = 'search'");
    expect(acknowledged).not.toEqual([]);
    expect(moved.map(({ id }) => id).sort()).toEqual(acknowledged.sort());
  });

  it("refuses a target that is in use, and the source goes on", async () => {
    const { desk, approved, target } = await stores();
    const other = await openDesk({ ...target, data: scratchFolder() });
    const log = await logOf(other.gate);
    expect((await on(target, "move")).stderr).toContain("already holds a store");
    expect(await logOf(other.gate)).toEqual(log);
    expect((await desk.claim(approved)).action.state).toBe("running");
  });

  it("opens no copy whose log does not verify, and gives the source back", async () => {
    const { source, desk, approved, target } = await stores({ verify: false });
    await query(source, "UPDATE audit SET event = 'other' WHERE seq = 2");
    expect((await on(target, "move")).stderr).toContain("entry 2 was altered");
    await expect(reopen(target)).rejects.toThrow("has not finished");
    expect((await desk.claim(approved)).action.state).toBe("running");
  });

  it.each([2, 3])(
    "cut off before step %i, leaves both closed and can be run again",
    async (nth) => {
      const { source, approved, target } = await stores();
      const { changeLockout } = lockouts;
      let count = 0;
      const spy = vi
        .spyOn(lockouts, "changeLockout")
        .mockImplementation((...args) =>
          ++count === nth ? Promise.reject(new Error("cut off")) : changeLockout(...args),
        );
      onTestFinished(() => spy.mockRestore());
      expect((await on(target, "move")).stderr).toContain("cut off");
      for (const store of [source, target]) {
        expect(await refusal(reopen(store))).toBe("store_unavailable");
      }
      expect((await on(target, "move")).code).toBe(0);
      expect(await refusal(reopen(source))).toBe("store_unavailable");
      expect((await claim(await reopen(target), approved)).action.state).toBe("running");
    },
  );

  it("opens one target when two moves start together", async () => {
    const { source, target, another } = await stores();
    const targets = [target, await another()];
    await Promise.allSettled(targets.map(({ data, database }) => moveStore(data, database)));
    const usable = [];
    for (const store of [source, ...targets]) {
      if (
        await reopen(store)
          .then(
            (gate) => gate.policy(),
            () => {},
          )
          .catch(() => {})
      )
        usable.push(store);
    }
    expect(usable).toHaveLength(1);
  });
});

it("says what is missing", async () => {
  const data = scratchFolder();
  expect((await on({ data }, "move")).stderr).toContain("--database");
  expect((await on({ data }, "backup", `${data}/file`)).stderr).toContain("no SQLite store");
  expect((await on({ data }, "restore")).code).toBe(2);
});
