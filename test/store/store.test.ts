import { fork } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { openGate } from "../../src/index.ts";
import { besideBuild } from "../support/build.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";

onEachStore((newStore) => {
  it("keeps one chain, one run a call and the budget when four processes start and write at once", async () => {
    const store = await newStore();
    const policy = join(scratchFolder(), "policy.json");
    writeFileSync(policy, JSON.stringify(deskPolicy().document));
    const job = JSON.stringify({ ...store, policy, calls: 120 });
    const script = await besideBuild("test/store/writer-process.js");
    const children = [1, 2, 3, 4].map(() => fork(script, [job], { execArgv: [] }));
    onTestFinished(() => children.forEach((child) => void child.kill()));
    const crashed = new Promise((_, reject) => {
      for (const child of children) {
        child.on("exit", (code) => code && reject(new Error(`A writer exited with ${code}.`)));
      }
    });
    const next = async (child) => (await once(child, "message"))[0];
    const messages = () => Promise.race([Promise.all(children.map(next)), crashed]);
    await messages();
    for (const child of children) child.send("go");
    const customers = (await messages()).flat().map(({ customer }) => customer);

    expect(customers).toHaveLength(Math.floor(500 / 7));
    expect(new Set(customers).size).toBe(customers.length);
    const { gate, bot } = await openDesk({ ...store, policy: null });
    expect((await bot.list({ limit: 200 })).items).toHaveLength(120);
    expect(await gate.audit.verify()).toMatchObject({ ok: true, tenants: [{ tenant: "default" }] });
  });

  it("wakes a waiter and a watcher for a decision made through another connection", async () => {
    const store = await newStore();
    const [here, there] = [await openDesk(store), await openDesk(store)];
    const action = await here.refund(400);
    const core = coreOf(here.gate);
    const watcher = await core.authenticate(await here.gate.token("ana@example.com"), "embedded");
    let heard = (_change) => {};
    const watched = new Promise((resolve) => {
      heard = resolve;
    });
    await core.watch(watcher, heard);
    const waited = here.bot.get(action.id, { wait: "1h" });
    await there.approve(action);
    expect((await waited).state).toBe("approved");
    expect(await watched).toMatchObject({ event: "action.approved", action: { id: action.id } });
  });

  it("links to the console that a server on the same store announced", async () => {
    const store = await newStore();
    await coreOf((await openDesk(store)).gate).announce("http://127.0.0.1:8080");
    const { id, url } = await (await openDesk(store)).refund(400);
    expect(url).toBe(`http://127.0.0.1:8080/actions/${id}`);
  });

  it("ends waits, and finishes the writes in hand, when it closes", async () => {
    const store = await newStore();
    const { gate, bot, refund } = await openDesk({ ...store, verify: false });
    const waited = bot.get((await refund(400)).id, { wait: "1h" });
    await refund(400, "c_2");
    const last = refund(400, "c_3");
    await gate.close();
    expect((await waited).state).toBe("pending");
    expect(await refusal(refund(1))).toBe("store_unavailable");
    expect(await (await openDesk(store)).stateOf(await last)).toBe("pending");
  });

  it("refuses a store that a newer release has migrated, also while it is open", async () => {
    const store = await newStore();
    const { gate, refund } = await openDesk({ ...store, verify: false });
    await coreOf(gate).database.all("UPDATE settings SET value = '999' WHERE name = 'version'");
    expect(await refusal(refund(1))).toBe("store_too_new");
    expect(await refusal(openGate({ ...store, policy: null }))).toBe("store_too_new");
  });

  it("acknowledges nothing and keeps nothing when any one write of a commit fails", async () => {
    const { gate, refund, bot } = await openDesk(await newStore());
    const { database } = coreOf(gate);
    const transact = database.transact.bind(database);
    const pay = { tool: "refund", args: { customer: "c_1", amount: 50 }, claim: "attempt" };
    const before = await logOf(gate);
    let failAt = 0;
    database.transact = (lock, work) =>
      transact(lock, (tx) => {
        let writes = 0;
        // A table that does not exist makes the database itself refuse the statement.
        const put = (table, rows) =>
          tx.put(writes++ === failAt ? { ...table, name: "missing" } : table, rows);
        const get = (_, name) => (name === "put" ? put : tx[name].bind(tx));
        return work(new Proxy({}, { get }));
      });
    for (; (await refusal(bot.propose(pay, "k"))) === "store_unavailable"; failAt++) {
      expect(await logOf(gate)).toEqual(before);
      expect((await bot.list()).items).toEqual([]);
    }
    expect(failAt).toBeGreaterThanOrEqual(7);
    expect((await bot.list()).items).toMatchObject([{ state: "running" }]);
    expect((await refund(1)).reason.code).toBe("allowance_exceeded");
  });

  it.each([
    [
      "an edited action",
      `UPDATE actions SET body = replace(body, '"amount":400', '"amount":900')`,
      /act_\w+" was altered/,
    ],
    ["a state set by hand", "UPDATE actions SET state = 'approved'", /has an altered state/],
    ["a deadline put off", "UPDATE actions SET due_at = NULL", /has an altered due_at/],
    [
      "a deleted action",
      "DELETE FROM actions",
      /entry \d+ is about action act_\w+, whose row was removed/,
    ],
    [
      "an edited payload",
      "UPDATE audit SET payload = replace(payload, '400', '900') WHERE action IS NOT NULL",
      /payload of entry \d+ was altered/,
    ],
    ["a removed entry", "DELETE FROM audit WHERE seq = 2", /entry 2 is missing/],
    ["a removed last entry", "DELETE FROM audit WHERE action IS NOT NULL", /the log ends at entry/],
  ])("finds %s on the live store", async (_, sql, message) => {
    const { gate, refund } = await openDesk({ ...(await newStore()), verify: false });
    await refund(400);
    await coreOf(gate).database.all(sql);
    expect(await gate.audit.verify()).toMatchObject({
      ok: false,
      message: expect.stringMatching(message),
    });
  });

  it("finds a tenant that was wiped whole, given its checkpoint", async () => {
    const { gate } = await openDesk(await newStore());
    const checkpoints = [await gate.audit.checkpoint()];
    for (const table of ["audit", "tenants"])
      await coreOf(gate).database.all(`DELETE FROM ${table}`);
    expect(await gate.audit.verify({ checkpoints })).toMatchObject({ ok: false, seq: 1 });
  });

  it("refuses a stored policy that was edited in place", async () => {
    const store = await newStore();
    const { gate } = await openDesk(store);
    await coreOf(gate).database.all(
      "UPDATE policies SET document = replace(document, '500', '900')",
    );
    const other = await openGate({ ...store, policy: null });
    onTestFinished(() => other.close());
    const call = { tool: "refund", args: { customer: "c_1", amount: 1 } };
    expect(await refusal(other.agent("bot").propose(call, "key"))).toBe("no_policy");
  });
});
