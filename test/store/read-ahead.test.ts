import { expect, it } from "vitest";
import { propose } from "../../src/actions/propose.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onPostgres } from "../support/stores.ts";

/** Makes the gate's next write take that long, by its clock, to get the lock. */
function delayNextLock(gate, seconds) {
  const { database } = coreOf(gate);
  const transact = database.transact.bind(database);
  database.transact = (lock, work, ahead) => {
    database.transact = transact;
    const late = (tx) => {
      gate.clock.advance(seconds);
      return work(tx);
    };
    return transact(lock, late, ahead);
  };
}

/** How often a small refund, which reads four counters, has to run before it is committed. */
async function runsOfRefund(gate, customer) {
  const actor = { kind: "key", id: "k", tenant: "default", name: "bot", roles: ["agent"] };
  const input = { tool: "refund", args: { customer, amount: 10 } };
  let runs = 0;
  const run = (context) => {
    runs++;
    return propose(context, input, customer);
  };
  const { action } = await coreOf(gate).write({ actor, name: "propose", run });
  expect(action.state).toBe("approved");
  return runs;
}

onPostgres((newStore) => {
  it("runs a command once if the counters that it finds are those of the last batches", async () => {
    const { gate, refund } = await openDesk(await newStore());
    await refund(10, "c_1");
    expect(await runsOfRefund(gate, "c_2")).toBe(2);
    expect(await runsOfRefund(gate, "c_5")).toBe(2);
    expect(await runsOfRefund(gate, "c_3")).toBe(1);
    delayNextLock(gate, 1);
    expect(await runsOfRefund(gate, "c_4")).toBe(1);
  });

  it("stops reading counters that its batches no longer use", async () => {
    const { gate, refund, propose } = await openDesk(await newStore());
    for (const n of [1, 2, 3]) await refund(10, `c_${n}`);
    for (const n of [1, 2, 3, 4]) await propose("search", { n });
    expect(await runsOfRefund(gate, "c_4")).toBe(2);
  });

  it("dates no entry before its own last one, if its reading of the clock lags", async () => {
    const clock = fakeClock();
    let lag = 0;
    const lagging = { ...clock, now: () => clock.now() - lag };
    const { gate, propose } = await openDesk({ ...(await newStore()), clock: lagging });
    await propose("search", {});
    lag = 3;
    delayNextLock(gate, 0.003);
    await propose("search", {});
    const [first, second] = (await logOf(gate)).slice(-2);
    expect(second.at).toBe(first.at);
  });

  it("counts what another node has charged to a counter that it expects", async () => {
    const store = await newStore();
    const here = await openDesk(store);
    const there = await openDesk({ ...store, clock: here.gate.clock });
    for (const n of [1, 2, 3]) await here.refund(50, `here_${n}`);
    for (const n of [1, 2, 3, 4, 5, 6, 7]) await there.refund(50, `there_${n}`);
    expect((await here.refund(1, "one_more")).state).toBe("pending");
  });

  it("refuses a vote whose deadline passed while it waited for the lock", async () => {
    const { gate, refund, approve, stateOf } = await openDesk(await newStore());
    const action = await refund(400);
    gate.clock.advance(4 * 3600 - 0.001);
    delayNextLock(gate, 0.006);
    expect(await refusal(approve(action))).toBe("wrong_state");
    expect(await stateOf(action)).toBe("expired");
  });

  it("dates no entry before another node's that came first", async () => {
    const store = await newStore();
    const start = Date.now();
    const here = await openDesk({ ...store, clock: fakeClock(start) });
    const there = await openDesk({ ...store, clock: fakeClock(start) });
    await here.propose("search", {});
    there.gate.clock.advance(0.003);
    await there.propose("search", {});
    delayNextLock(here.gate, 0.003);
    await here.propose("search", {});
    const times = (await logOf(here.gate)).slice(-3).map(({ at }) => new Date(at).getTime());
    expect(times).toEqual([start, start + 3, start + 3]);
  });
});
