import { expect, it, onTestFinished, vi } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { openGate } from "../../src/index.ts";
import { deskPolicy, openDesk, refusal } from "../support/desk.ts";
import { freePort, sql } from "../support/postgres.ts";
import { onPostgres, scratchFolder } from "../support/stores.ts";

onPostgres((newStore) => {
  it("migrates once when several nodes start together", async () => {
    const store = await newStore();
    const gates = await Promise.all(
      [1, 2, 3, 4, 5].map(() => openGate({ ...store, policy: deskPolicy() })),
    );
    onTestFinished(() => Promise.all(gates.map((gate) => gate.close())));
    expect(await gates[0].audit.verify()).toMatchObject({ ok: true });
  });

  it("takes deadlines from the database's clock, whatever a node's own says", async () => {
    const realNow = Date.now();
    vi.useFakeTimers({ toFake: ["Date"], now: realNow - 48 * 3_600_000 });
    onTestFinished(() => vi.useRealTimers());
    const gate = await openGate({ ...(await newStore()), policy: deskPolicy() });
    onTestFinished(() => gate.close());
    const bot = gate.agent("bot");
    const { id, expiresAt } = await bot.propose(
      { tool: "refund", args: { customer: "c", amount: 400 } },
      "k",
    );
    expect((Date.parse(expiresAt) - realNow) / 3_600_000).toBeCloseTo(4, 0);
    vi.setSystemTime(realNow + 48 * 3_600_000);
    expect((await bot.get(id)).state).toBe("pending");
  });

  it("hears of another node's commit by notice, also after its connections were dropped", async () => {
    const store = await newStore();
    const [here, there] = [await openDesk(store), await openDesk(store)];
    const notices = [];
    // Only a notice names the tenant; the fallback poll does not.
    coreOf(here.gate).database.onChange((tenant) => tenant && notices.push(tenant));
    const hearsANotice = () =>
      vi.waitFor(
        async () => {
          await there.propose("search", {});
          expect(notices.splice(0)).toContain("default");
        },
        { timeout: 60_000 },
      );
    await hearsANotice();

    const action = await here.refund(400);
    const waited = here.bot
      .get(action.id, { wait: "1h" })
      .catch(() => here.bot.get(action.id, { wait: "1h" }));
    await here.bot.list();
    await sql(
      store.database,
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
       WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`,
    );
    await vi.waitFor(() => there.approve(action), { timeout: 60_000 });
    expect((await waited).state).toBe("approved");
    notices.length = 0;
    await hearsANotice();
  });

  it("syncs its commits even where the server's default is not to", async () => {
    const store = await newStore();
    const url = new URL(store.database);
    url.searchParams.set("options", `${url.searchParams.get("options")} -csynchronous_commit=off`);
    const { database } = coreOf((await openDesk({ ...store, database: url.href })).gate);
    const show = "SHOW synchronous_commit";
    expect(await database.all(show)).toEqual([{ synchronous_commit: "off" }]);
    expect(await database.transact("test", (tx) => tx.all(show))).toEqual([
      { synchronous_commit: "on" },
    ]);
  });

  it("reads the database's clock only once it has the lock", async () => {
    const store = await newStore();
    const [here, there] = [await openDesk(store), await openDesk(store)];
    const [holder, waiter] = [here, there].map(({ gate }) => coreOf(gate).database);
    const { waited, releasedAt } = await holder.transact("test", async (tx) => {
      const waited = waiter.transact("test", async () => waiter.now());
      const sql = `SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT) AS now
        FROM pg_sleep(0.3)`;
      return { waited, releasedAt: (await tx.all(sql))[0].now };
    });
    expect(await waited).toBeGreaterThanOrEqual(releasedAt);
  });

  it("keeps each action's text with its own row, whatever its characters", async () => {
    const { propose, bot } = await openDesk(await newStore());
    const bodies = ["", 'a "b" \\ {c,d} NULL', "ação 🙂\n\u0000", "é".repeat(70_000)];
    const sent = bodies.map((body, n) => propose("email", { to: `u${n}@x.example`, body }));
    const read = await Promise.all((await Promise.all(sent)).map(({ id }) => bot.get(id)));
    expect(read.map(({ args }) => args.body)).toEqual(bodies);
  });

  it("refuses a node that has other keys", async () => {
    const store = await newStore();
    await openDesk(store);
    expect(await refusal(openGate({ ...store, data: scratchFolder(), policy: null }))).toBe(
      "wrong_keys",
    );
  });
});

it("says that PostgreSQL cannot be reached, without its password", async () => {
  const open = (database) =>
    openGate({ data: ":memory:", database, policy: null }).catch((error) => error);
  const down = await open(`postgres://askfirst:s3cret@127.0.0.1:${await freePort()}/askfirst`);
  const other = await open("mysql://askfirst:s3cret@127.0.0.1/askfirst");
  expect([down.code, other.code]).toEqual(["store_unavailable", "invalid_request"]);
  expect(down.message + other.message).not.toContain("s3cret");
});
