import { beforeEach, expect, it, vi } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { jumpSince } from "../../src/store/clock.ts";
import { query } from "../operations/stores.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

/** `lived` is time that really passed. `off` is how wrong the clock is. */
const machine = vi.hoisted(() => ({ lived: 0, off: 0 }));

vi.mock("node:os", async (original) => {
  const os = await original();
  return { ...os, uptime: () => os.uptime() + machine.lived / 1000 };
});

vi.mock("../../src/store/open.ts", async (original) => {
  const open = await original();
  async function openDatabase(...args) {
    const database = await open.openDatabase(...args);
    const { now } = database;
    database.now = () => now() + machine.lived + machine.off;
    return database;
  }
  return { ...open, openDatabase };
});

const realCounter = process.hrtime.bigint;

beforeEach(() => {
  vi.spyOn(process.hrtime, "bigint").mockImplementation(
    () => realCounter() + BigInt(machine.lived) * 1_000_000n,
  );
  Object.assign(machine, { lived: 0, off: 0 });
});

onEachStore((newStore) => {
  /** A desk on the store's own clock. */
  const deskOn = (store) => openDesk({ ...store, clock: { now: undefined } });

  it.each(["the same process", "a later process"])(
    "gives no deadline more time when the clock goes back, in %s",
    async (where) => {
      const store = await newStore();
      const first = await deskOn(store);
      const late = await first.refund(400, "c_1");
      machine.lived += 2 * HOUR;
      const inTime = await first.refund(400, "c_2");
      machine.off -= HOUR;
      machine.lived += 2.5 * HOUR;
      const desk = where === "the same process" ? first : await deskOn(store);
      expect(await refusal(desk.approve(late))).toBe("wrong_state");
      expect(await desk.stateOf(late)).toBe("expired");
      expect((await desk.claim(await desk.approve(inTime))).grant).toEqual(expect.any(String));
      const jumps = (await logOf(desk.gate)).filter(({ event }) => event === "clock.jumped");
      expect(jumps.map(({ payload }) => Math.round(payload.ms / HOUR))).toEqual([-1]);
    },
  );

  it("dates anew more asks than one commit takes", async () => {
    const desk = await deskOn(await newStore());
    await Promise.all(Array.from({ length: 230 }, (_, n) => desk.refund(60, `c_${n}`)));
    machine.off -= HOUR;
    machine.lived += 4.5 * HOUR;
    expect((await desk.bot.list({ state: "pending" })).items).toEqual([]);
  });

  it("revives no session when the clock goes back", async () => {
    const core = coreOf((await deskOn(await newStore())).gate);
    const issue = (ms) => core.issue(operator("default", "cli"), "ana@example.com", "session", ms);
    const [short, long] = [await issue(HOUR), await issue(3 * HOUR)];
    machine.lived += 1.5 * HOUR;
    machine.off -= HOUR;
    expect(await refusal(core.authenticate(short, "console"))).toBe("unauthorized");
    expect(await refusal(core.authenticate(long, "console"))).toBe("not refused");
  });

  it("keeps holds and budgets through a jump forward and its correction, and no longer", async () => {
    const desk = await deskOn(await newStore());
    await desk.reject(await desk.refund(400, "rejected"));
    await desk
      .claim(await desk.refund(50, "paid"))
      .then(({ action }) => desk.report(action, "succeeded"));
    const decisions = async () => {
      const [held, spent] = [await desk.refund(5, "rejected"), await desk.refund(5, "paid")];
      if (spent.state === "pending") await desk.bot.cancel(spent.id);
      return [held.decision, spent.decision];
    };
    machine.off += 2 * DAY;
    expect(await decisions()).toEqual(["block", "ask"]);
    const askedAhead = await desk.refund(400, "ahead");
    machine.off = 0;
    expect(await decisions()).toEqual(["block", "ask"]);
    machine.lived += DAY + HOUR;
    expect(await decisions()).toEqual(["allow", "allow"]);
    expect(await desk.stateOf(askedAhead)).toBe("expired");
  });

  it("counts what was spent while the clock was years ahead for one window", async () => {
    const desk = await deskOn(await newStore());
    const pay = async (amount, customer) => {
      const action = await desk.refund(amount, customer);
      if (action.state === "approved") {
        await desk.claim(action);
        await desk.report(action, "succeeded");
      }
      return action.decision;
    };
    machine.off += 3000 * DAY;
    for (const customer of ["c_1", "c_2", "c_3"]) await pay(50, customer);
    machine.off = 0;
    expect(await pay(5, "c_1")).toBe("ask");
    machine.lived += 23 * HOUR;
    expect(await pay(5, "c_2")).toBe("ask");
    machine.lived += 2 * HOUR;
    expect([await pay(50, "c_3"), await pay(5, "c_3")]).toEqual(["allow", "ask"]);
  });

  it("lets holds and budgets run their real time after a jump forward that stays", async () => {
    const desk = await deskOn(await newStore());
    await desk.reject(await desk.refund(400, "rejected"));
    const [waiting, paid] = [await desk.refund(400, "waiting"), await desk.refund(50, "paid")];
    await desk.claim(paid);
    await desk.report(paid, "succeeded");
    machine.off += 2 * DAY;
    expect(await desk.stateOf(waiting)).toBe("expired");
    machine.lived += 23 * HOUR;
    expect((await desk.refund(5, "rejected")).decision).toBe("block");
    expect((await desk.refund(5, "waiting")).decision).toBe("ask");
    machine.lived += 2 * HOUR;
    expect((await desk.refund(5, "rejected")).decision).toBe("allow");
    expect((await desk.refund(5, "paid")).decision).toBe("allow");
  });

  it("lets retention erase nothing early for a jump forward", async () => {
    const policy = deskPolicy((document) => {
      document.retention = { contents: "30d" };
    });
    const desk = await openDesk({ ...(await newStore()), policy, clock: { now: undefined } });
    await desk.reject(await desk.refund(400));
    machine.off += 40 * DAY;
    expect((await desk.gate.applyRetention()).contents).toBe(0);
    machine.lived += 2 * DAY;
    expect((await desk.gate.applyRetention()).contents).toBe(1);
  });

  it("ends what waits if the clock is behind after a reboot, when the time lost is unknown", async () => {
    const store = await newStore();
    const desk = await deskOn(store);
    const action = await desk.refund(400);
    await query(store, "UPDATE tenants SET clock = ?", [JSON.stringify({ at: Date.now() })]);
    machine.off -= HOUR;
    expect(await refusal(desk.approve(action))).toBe("wrong_state");
  });

  it("holds again once a program's own clock, which ran ahead, is put right", async () => {
    let ahead = 0;
    const desk = await openDesk({
      ...(await newStore()),
      clock: { now: () => Date.now() + ahead },
    });
    await desk.reject(await desk.refund(400));
    ahead = 2 * DAY;
    const askedAhead = await desk.refund(400, "c_2");
    ahead = 0;
    expect((await desk.refund(5)).reason.code).toBe("held");
    ahead = 5 * HOUR;
    expect(await desk.stateOf(askedAhead)).toBe("expired");
  });
});

it("takes a machine's sleep, in which one counter stands still, for no jump", () => {
  const record = { at: 1000, boots: [["boot", [0, 0]]] };
  const reading = { at: 1000 + DAY, boot: "boot", tolerance: 2000, given: false };
  expect(jumpSince(record, { ...reading, offsets: [DAY, 0] })).toBeUndefined();
  expect(jumpSince(record, { ...reading, offsets: [DAY, DAY] })).toMatchObject({ by: DAY });
});
