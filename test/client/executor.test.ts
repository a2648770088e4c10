import { expect, it, onTestFinished, vi } from "vitest";
import { NoEffectError, runExecutor, runExecutorOnce } from "../../src/client/index.ts";
import { large, nextWaiter, propose, signal, small, stage } from "../server/stage.ts";

async function setUp() {
  const at = await stage();
  const agent = await at.program(["agent"]);
  const { key } = await at.program(["executor"], { name: "worker" });
  const errors = [];
  const onError = (error) => errors.push(error);
  const options = { url: at.url, key, poll: 0.01, heartbeat: 0.01, onError };
  function start(handlers, more) {
    const executor = runExecutor({ ...options, handlers, ...more });
    onTestFinished(() => executor.stop().catch(() => {}));
    return executor;
  }
  const ended = (id) => agent.get(id, { wait: "1m", until: "ended" });
  const searches = (count) =>
    Promise.all(Array.from({ length: count }, (_, n) => agent.propose({ tool: "search" }, `${n}`)));
  return { at, agent, errors, options, start, ended, searches };
}

it("runs an action hours later, once it is approved and not before", async () => {
  const { at, agent, options } = await setUp();
  const handlers = { refund: vi.fn(() => "done") };
  const { id } = await propose(agent);
  expect(await runExecutorOnce({ ...options, handlers })).toEqual([]);
  at.clock.advance("3h");
  await (await at.person()).approve(id, { revision: 1 });
  expect(await runExecutorOnce({ ...options, handlers })).toMatchObject([{ id, result: "done" }]);
  expect(await runExecutorOnce({ ...options, handlers })).toEqual([]);
  expect(handlers.refund.mock.calls).toMatchObject([[large, { idempotencyKey: id }]]);
});

it("gives its result to a guard whose key cannot claim, and whose handler never runs", async () => {
  const { at, agent, start } = await setUp();
  const local = vi.fn();
  const waiter = nextWaiter(at.core);
  const outcome = agent.guard("refund", local)(small, { wait: "1m" });
  await waiter;
  start({ refund: () => "from the executor" });
  expect(await outcome).toMatchObject({ state: "succeeded", result: "from the executor" });
  expect(local).not.toHaveBeenCalled();
  expect((await at.entries()).map(({ event }) => event)).not.toContain("command.refused");
});

it("shares more than a page of work with other executors, each action once", async () => {
  const { at, start, ended, searches, errors } = await setUp();
  const ids = (await searches(120)).map(({ id }) => id);
  const ran = [];
  const handlers = { search: (_, { action }) => ran.push(action.id) };
  const executors = [
    start(handlers),
    start(handlers),
    start(handlers, { client: at.gate.executor() }),
  ];
  for (const id of ids) expect((await ended(id)).state).toBe("succeeded");
  await Promise.all(executors.map((executor) => executor.stop()));
  expect(ran.sort()).toEqual(ids.sort());
  expect(errors).toEqual([]);
});

it("claims only its tools, no more at once than it may, and finishes them when stopped", async () => {
  const { agent, start, searches } = await setUp();
  await propose(agent, small);
  await searches(5);
  const [full, finish] = [signal(), signal()];
  const search = vi.fn(() => {
    if (search.mock.calls.length === 2) full.resolve();
    return finish;
  });
  const executor = start({ search }, { concurrency: 2 });
  await full;
  const stopped = executor.stop();
  finish.resolve();
  await stopped;
  const { items } = await agent.list({ order: "oldest" });
  expect(items.filter(({ state }) => state !== "approved")).toMatchObject(
    Array(2).fill({ tool: "search", state: "succeeded" }),
  );
});

it("reports unknown for a throw and failed for no effect, and goes on", async () => {
  const { agent, start, ended, errors } = await setUp();
  const thrown = { a: new Error("timed out"), b: new NoEffectError("declined") };
  start({ refund: ({ customer }) => (thrown[customer] ? Promise.reject(thrown[customer]) : 1) });
  const states = [];
  for (const customer of ["a", "b", "c"]) {
    states.push((await ended((await propose(agent, { customer, amount: 1 })).id)).state);
  }
  expect(states).toEqual(["unknown", "failed", "succeeded"]);
  expect(errors).toEqual([thrown.a, thrown.b]);
});

it("aborts a handler whose action the gate has given up on, and reports late", async () => {
  const { at, agent, start } = await setUp();
  await propose(agent, small);
  const outcome = signal();
  const refund = (_, context) => {
    at.clock.advance("5m");
    return new Promise((resolve) => context.signal.addEventListener("abort", () => resolve(1)));
  };
  start({ refund }, { onOutcome: outcome.resolve });
  expect((await outcome).state).toBe("succeeded");
  expect((await at.entries()).map(({ event }) => event)).toContain("action.unknown");
});

it("passes over a frozen action, and runs it after the freeze", async () => {
  const { at, agent, start, ended } = await setUp();
  const first = await propose(agent, small, { run: "frozen" });
  const second = await propose(agent, small, { run: "free" });
  const freeze = await at.gate.admin().freeze({ run: "frozen" });
  start({ refund: () => 1 }, { concurrency: 1 });
  expect((await ended(second.id)).state).toBe("succeeded");
  expect((await agent.get(first.id)).state).toBe("approved");
  await at.gate.admin().unfreeze(freeze.id);
  expect((await ended(first.id)).state).toBe("succeeded");
});

it("outlasts a gate that is down, and delivers the report that it owed", async () => {
  const { at, agent, start, ended } = await setUp();
  const { id } = await propose(agent, small);
  const complaint = signal();
  const refund = vi.fn(() => at.stop().then(() => "done"));
  start({ refund }, { retryFor: 0, onError: complaint.resolve });
  expect((await complaint).code).toBe("unreachable");
  await at.restart();
  expect(await ended(id)).toMatchObject({ state: "succeeded", result: "done" });
  expect(refund).toHaveBeenCalledOnce();
});

it("stops with a fault if its key is no executor's, or is revoked", async () => {
  const { at, agent, start } = await setUp();
  const handlers = { refund() {} };
  await expect(start(handlers, { key: agent.key }).done).rejects.toThrow("executor role");
  const admin = at.gate.admin();
  const ending = start(handlers).done.catch((error) => error);
  await admin.revokeKey((await admin.keys()).find(({ name }) => name === "worker").id);
  expect((await ending).code).toBe("unauthorized");
});

it.each([
  [{ handlers: {} }, "handlers"],
  [{ handlers: { refund: undefined } }, "handlers"],
  [{ concurrency: 0 }, "concurrency"],
  [{ heartbeat: "often" }, "heartbeat"],
  [{ poll: "often" }, "poll"],
])("refuses a wrong option before it claims anything (%#)", async (wrong, named) => {
  const { options } = await setUp();
  expect(() => runExecutor({ ...options, handlers: { refund() {} }, ...wrong })).toThrow(named);
});
