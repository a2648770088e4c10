import { expect, it } from "vitest";
import { connect } from "../../src/client/index.ts";
import { propose, signal, small, stage } from "../server/stage.ts";
import { refusal } from "../support/desk.ts";

const attempt = { attempt: "mine" };

/** The clock stands still, so a key has exactly its burst: five seconds' worth. */
const limited = () => stage({ server: { rateLimit: 1 } });

async function statuses(count, send) {
  const replies = [];
  while (replies.length < count) replies.push((await send()).status);
  return replies;
}

it("limits each key alone, says when to come back, and does nothing meanwhile", async () => {
  const at = await limited();
  const [loud, quiet] = [await at.program(["agent"]), await at.program(["agent"])];
  const body = { tool: "search", args: {} };
  const send = ({ key }) => at.send("POST", "/v1/actions", { key, body });
  expect(await statuses(5, () => send(loud))).toEqual([200, 200, 200, 200, 200]);
  const entries = await at.entries();
  const refused = await send(loud);
  expect(refused).toMatchObject({ status: 429, body: { code: "rate_limited" } });
  expect(refused.headers.get("retry-after")).toBe("1");
  expect(await at.entries()).toEqual(entries);
  expect(JSON.parse(at.logged.at(-1))).toMatchObject({
    code: "rate_limited",
    route: "/v1/actions",
  });
  expect((await send(quiet)).status).toBe(200);

  at.clock.advance(1);
  expect(await statuses(2, () => send(loud))).toEqual([200, 429]);
  at.clock.advance("1h");
  expect(await statuses(6, () => send(loud))).toEqual([200, 200, 200, 200, 200, 429]);
});

it("hears a running action's heartbeat and report through a flood from the same key", async () => {
  const at = await limited();
  const worker = await at.program(["agent", "executor"], { retryFor: 0 });
  const { key } = worker;
  const [mine, noisy] = [
    await propose(worker, small, { claim: "mine" }),
    await propose(worker, { ...small, customer: "c_7" }, { claim: "mine" }),
  ];
  const theirs = await propose(at.gate.agent("other"), small, { claim: "theirs" });
  const beat = (id) => () => at.send("POST", `/v1/actions/${id}/heartbeat`, { key, body: attempt });
  const floods = [() => at.send("GET", "/v1/actions", { key }), beat("act_none"), beat(noisy.id)];
  for (const flood of floods) expect((await statuses(6, flood)).at(-1)).toBe(429);
  expect((await beat(theirs.id)()).status).toBe(429);

  expect((await worker.heartbeat(mine.id, attempt)).stop).toBe(false);
  for (const { id } of [mine, noisy]) {
    expect((await worker.report(id, { ...attempt, outcome: "succeeded" })).state).toBe("succeeded");
  }
});

/** Keeps commits waiting, as a slow disk would, while reads go on. */
function stall({ core: { database } }) {
  const [stalled, released] = [signal(), signal()];
  const { transact } = database;
  database.transact = async (...args) => {
    stalled.resolve();
    await released;
    return transact.apply(database, args);
  };
  return { stalled, release: released.resolve };
}

/** Resolves when the server has answered a request with this status. */
function answered({ logged }, status) {
  const seen = signal();
  logged.push = (line) => {
    if (JSON.parse(line).status === status) seen.resolve();
    return Array.prototype.push.call(logged, line);
  };
  return seen;
}

it.each([
  ["writes", { maxQueued: 1 }, "1 writes"],
  ["bytes", { maxQueuedBytes: 1000 }, "1000 bytes"],
])("answers 503 when the queue is full of %s, but takes a report", async (_name, limits, named) => {
  const at = await stage(limits);
  const worker = await at.program(["agent", "executor"], { retryFor: 0 });
  const running = await propose(worker, small, { claim: "mine" });
  const { stalled, release } = stall(at);
  const waiting = worker.propose({ tool: "search", args: { q: "x".repeat(1000) } }, "fits");
  await stalled;

  const body = { tool: "search", args: {} };
  const refused = await at.send("POST", "/v1/actions", { key: worker.key, body });
  expect(refused).toMatchObject({ status: 503, body: { code: "overloaded" } });
  expect(refused.body.detail).toContain(named);
  expect(refused.headers.get("retry-after")).toBe("1");

  const api = at.core.api(await at.core.authenticate(worker.key, "http"));
  const report = api.report(running.id, { ...attempt, outcome: "succeeded" });
  release();
  expect([(await waiting).state, (await report).state]).toEqual(["approved", "succeeded"]);
  expect((await worker.list()).items).toHaveLength(2);
  expect((await worker.propose(body, "later")).state).toBe("approved");
});

it("repeats even a vote that was turned away as overloaded, and it counts once", async () => {
  const at = await stage({ maxQueued: 1 });
  const agent = at.gate.agent("bot");
  const { key } = await at.person();
  const { id } = await propose(agent);
  const other = await propose(agent, small);
  const { stalled, release } = stall(at);
  const waiting = Promise.all([agent.cancel(other.id), at.gate.admin().freeze({ agent: "x" })]);
  await stalled;
  answered(at, 503).then(release);
  const ana = connect({ url: at.url, key, retryFor: 60 });
  expect((await ana.approve(id, { revision: 1 })).votes).toHaveLength(1);
  await waiting;
});

it("waits out a rate limit, and gives up with its code when it may wait no longer", async () => {
  const at = await limited();
  const admin = await at.program(["admin"], { retryFor: 0 });
  await statuses(5, () => at.send("GET", "/v1/whoami", admin));
  const create = (client) => client.createKey({ name: "new", roles: ["agent"] });
  expect(await refusal(create(admin))).toBe("rate_limited");
  answered(at, 429).then(() => at.clock.advance(1));
  await create(connect({ url: at.url, key: admin.key, retryFor: 60 }));
  expect((await at.gate.admin().keys()).filter(({ name }) => name === "new")).toHaveLength(1);
});
