import { request } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Backlog } from "../../src/gate/backlog.ts";
import { Turns } from "../../src/gate/turns.ts";
import { onEachStore } from "../support/stores.ts";
import { propose, signal, small, stage } from "./stage.ts";

const attempt = { attempt: "mine" };
const many = (length, make) => Promise.all(Array.from({ length }, (_, n) => make(n)));

onEachStore((newStore) => {
  it("commits votes, heartbeats, reports and others' calls ahead of one key's flood", async () => {
    const at = await stage(await newStore());
    const worker = await at.program(["agent", "executor"]);
    const apiOf = async ({ key }) => at.core.api(await at.core.authenticate(key, "http"));
    const [loud, ana] = [await apiOf(worker), await apiOf(await at.person())];
    const running = await propose(loud, small, { claim: "mine" });
    const asked = await propose(loud);

    const args = (n) => ({ n, text: "x".repeat(278_000) });
    await Promise.all([
      many(12, (n) => loud.propose({ tool: "search", args: args(n) }, `flood-${n}`)),
      loud.heartbeat(running.id, attempt),
      loud.report(running.id, { ...attempt, outcome: "succeeded" }),
      ana.approve(asked.id, { revision: 1 }),
      propose(at.gate.agent("quiet"), { customer: "c_9", amount: 900 }),
    ]);
    const last = (await at.entries()).slice(-8);
    expect(last.map(({ payload }) => payload.tool)).toEqual(Array(8).fill("search"));
    expect((await worker.get(running.id)).state).toBe("succeeded");
  });

  it("answers heartbeats without reading a large action, and still tells of a stop", async () => {
    const at = await stage(await newStore());
    const { key } = await at.program(["agent", "executor"]);
    const worker = at.core.api(await at.core.authenticate(key, "http"));
    const call = (n) => ({ tool: "search", args: { n, text: "x".repeat(2_200_000) } });
    const start = (n) => worker.propose({ ...call(n), claim: "mine" }, `large-${n}`);
    const [first, second] = [await start(1), await start(2)];
    const parse = vi.spyOn(JSON, "parse");
    for (const { id } of [first, second, first]) {
      expect(await worker.heartbeat(id, attempt)).toMatchObject({ stop: false });
    }
    const longest = Math.max(0, ...parse.mock.calls.map(([text]) => text.length));
    parse.mockRestore();
    expect(longest).toBeLessThan(100_000);
    await expect(worker.heartbeat(first.id, { attempt: "other" })).rejects.toMatchObject({
      code: "not_claimant",
    });
    await worker.report(first.id, { ...attempt, outcome: "succeeded" });
    expect(await worker.heartbeat(first.id, attempt)).toMatchObject({ stop: true });
    await at.gate.admin().freeze({ agent: "bot" });
    expect(await worker.heartbeat(second.id, attempt)).toMatchObject({ stop: true });
  });

  it("commits another's call ahead of small commands on large actions", async () => {
    const at = await stage(await newStore());
    const loud = at.gate.agent("loud");
    const args = (n) => ({ n, text: "x".repeat(600_000) });
    const large = await many(4, (n) => loud.propose({ tool: "search", args: args(n) }, `big-${n}`));
    await Promise.all([...large.map(({ id }) => loud.cancel(id)), propose(at.gate.agent("quiet"))]);
    expect((await at.entries()).at(-1).event).toBe("action.cancelled");
  });

  it("ends a page with the action that takes it past 50,000 values", async () => {
    const agent = (await stage(await newStore())).gate.agent("bot");
    const args = { rows: Array(30_000).fill(0) };
    await many(3, (n) => agent.propose({ tool: "search", args: { ...args, n } }, `dense-${n}`));
    const { items, next } = await agent.list();
    expect([items.length, (await agent.list({ cursor: next })).items.length]).toEqual([2, 1]);
  });

  it("reads nothing for streams whose credential may not see the change", async () => {
    const at = await stage(await newStore());
    const idle = await at.core.authenticate((await at.program(["agent"])).key, "http");
    const heard = [];
    const own = signal();
    const hear = ({ action }) => {
      heard.push(action.agent);
      own.resolve();
    };
    await many(20, () => at.core.watch(idle, hear));
    const reads = vi.spyOn(at.core.database, "all");
    const { id } = await propose(at.gate.agent("other"), small);
    await propose(at.core.api(idle), small);
    await own;
    expect(reads.mock.calls.filter(([, params]) => params?.includes(id))).toEqual([]);
    expect(new Set(heard)).toEqual(new Set(["bot"]));
  });
});

it("turns away only the caller that filled the queue", () => {
  const backlog = new Backlog({ writes: 32, bytes: 1000 });
  for (let n = 0; n < 32; n++) backlog.enter({ caller: "loud", bytes: 1 });
  expect(() => backlog.enter({ caller: "loud", bytes: 1 })).toThrow("limit of 32 writes");
  for (let n = 0; n < 32; n++) backlog.enter({ caller: `quiet ${n}`, bytes: 1 });
  expect(() => backlog.enter({ caller: "late", bytes: 1 })).toThrow("limit of 32 writes");
});

it("rests a caller after heavy work, and not after much ordinary work", async () => {
  const turns = new Turns();
  turns.charge("heavy", 300);
  turns.charge("busy", 300, 100);
  const order = [];
  await Promise.all(["heavy", "busy"].map((name) => turns.wait(name).then(() => order.push(name))));
  expect(order).toEqual(["busy", "heavy"]);
});

/** Starts a request that stays open. Resolves with its status, if it gets one. */
function open({ url }, path, { key }, headers = {}) {
  const method = headers["content-length"] ? "POST" : "GET";
  const options = { method, headers: { authorization: `Bearer ${key}`, ...headers } };
  const sent = request(url + path, options).on("error", () => {});
  sent.flushHeaders();
  onTestFinished(() => void sent.destroy());
  const status = new Promise((resolve) => sent.on("response", (got) => resolve(got.statusCode)));
  return Object.assign(status, { close: () => sent.destroy() });
}

it("gives each credential a hundred streams, and frees those that close", async () => {
  const at = await stage();
  const [loud, quiet] = [await at.program(["agent"]), await at.program(["agent"])];
  const streams = Array.from({ length: 100 }, () => open(at, "/v1/events", loud));
  expect(new Set(await Promise.all(streams))).toEqual(new Set([200]));
  const refused = await at.send("GET", "/v1/events", loud);
  expect(refused.body.detail).toContain("100 open event streams");
  expect(await open(at, "/v1/events", quiet)).toBe(200);
  streams[0].close();
  await expect.poll(() => open(at, "/v1/events", loud)).toBe(200);
});

it("gives each credential 2,000 waits, which leave it free to act", async () => {
  const at = await stage();
  const agent = await at.program(["agent"]);
  const { id } = await propose(agent);
  const waits = Array.from({ length: 2001 }, () => open(at, `/v1/actions/${id}?wait=60`, agent));
  expect(await Promise.race(waits)).toBe(429);
  await agent.cancel(id);
  expect((await Promise.all(waits)).filter((status) => status === 200)).toHaveLength(2000);
});

it("refuses a body unread once its credential has 32 MiB in flight", async () => {
  const at = await stage();
  const [loud, quiet] = [await at.program(["agent", "executor"]), await at.program(["agent"])];
  const { id } = await propose(loud, small, { claim: "mine" });
  const headers = { "content-length": 4 * 1024 * 1024, "idempotency-key": "k" };
  const posts = Array.from({ length: 9 }, () => open(at, "/v1/actions", loud, headers));
  expect(await Promise.race(posts)).toBe(429);
  expect((await loud.heartbeat(id, attempt)).stop).toBe(false);
  expect((await propose(quiet, small)).state).toBe("approved");
});

describe("a stranger", () => {
  /** Sends until one is refused for its rate. */
  async function flood(send) {
    for (let round = 0; round < 100; round++) {
      const refused = (await many(50, send)).find(({ status }) => status === 429);
      if (refused) return refused;
    }
    throw new Error("Nothing was limited.");
  }

  it.each([undefined, "wrong"])("is limited with the key %s, and locks nobody out", async (key) => {
    const at = await stage();
    const refused = await flood(() => at.send("GET", "/v1/actions", { key }));
    expect(refused.body.detail).toContain("20 requests a second without a valid credential");
    expect(refused.headers.get("retry-after")).toBe("1");
    const agent = await at.program(["agent"], { retryFor: 0 });
    expect((await propose(agent, small)).state).toBe("approved");
    for (const path of ["/healthz", "/readyz", "/.well-known/jwks.json"]) {
      expect((await at.send("GET", path)).status).toBe(200);
    }
  });

  it("is limited on an open route, whatever address it claims", async () => {
    const at = await stage();
    const jwks = (n) =>
      at.send("GET", "/.well-known/jwks.json", { headers: { "x-forwarded-for": `10.0.0.${n}` } });
    expect((await flood(jwks)).body.detail).toContain("100 requests a second to this route");
    expect((await at.send("GET", "/openapi.json")).status).toBe(200);
  });
});
