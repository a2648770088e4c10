import { describe, expect, it, vi } from "vitest";
import {
  AskfirstError,
  NoEffectError,
  usedGrantsInMemory,
  verifyGrant,
} from "../../src/client/index.ts";
import { large, nextWaiter, propose, signal, small, stage } from "../server/stage.ts";

const ways = {
  async embedded(at) {
    const { key } = await at.person();
    const { gate } = at;
    return { agent: gate.agent("bot"), finance: gate.reviewer(key), admin: gate.admin() };
  },
  remote: async (at) => ({
    agent: await at.program(["agent", "executor", "attest"]),
    finance: await at.person(),
    admin: await at.program(["admin"], { name: "ops" }),
  }),
};

const vote = { revision: 1 };
const untilAborted = (abort) => new Promise((resolve) => abort.addEventListener("abort", resolve));

describe.each(Object.keys(ways))("the %s client", (way) => {
  async function setUp(handle = () => "done", options = {}) {
    const at = await stage();
    const who = await ways[way](at);
    const handler = vi.fn(handle);
    /** Starts a guarded call, and resolves once it is waiting for a person. */
    async function waiting(args, call) {
      const waiter = nextWaiter(at.core);
      const outcome = refund(args, { wait: "5m", ...call });
      await waiter;
      return { outcome, id: (await who.finance.list({ state: "pending" })).items[0].id };
    }
    const refund = who.agent.guard("refund", handler, options);
    return { at, ...who, handler, refund, waiting };
  }

  it("marks incidents and runs drills", async () => {
    const { admin, agent, finance, refund } = await setUp();
    const { id } = await refund(small);
    expect(await admin.incident(id)).toBeNull();
    const mark = await admin.markIncident(id, { reason: "Not ours." });
    expect(mark).toMatchObject({ action: id, unattended: true, reason: "Not ours." });
    expect([await admin.incident(id), await admin.incidents()]).toEqual([mark, [mark]]);
    await admin.clearIncident(id);
    expect(await admin.incidents({})).toEqual({ items: [], next: null });

    await admin.switchDrills({ on: true });
    const written = { proposal: { tool: "refund", args: large }, lesson: "Too much." };
    await expect(agent.plantDrill(written)).rejects.toMatchObject({ code: "forbidden" });
    await finance.reject((await admin.plantDrill(written)).id, vote);
    expect(await admin.drills()).toMatchObject({ on: true, items: [{ result: "caught" }] });
  });

  it("runs an allowed call once, and replays its stored result", async () => {
    const { refund, handler } = await setUp(() => ({ receipt: "r_1" }));
    const key = "chamada nº 1 😀";
    const first = await refund(small, { key });
    expect(first).toMatchObject({ state: "succeeded", result: { receipt: "r_1" } });
    expect(await refund(small, { key })).toMatchObject({ id: first.id, result: first.result });
    expect(handler.mock.calls).toMatchObject([[small, { idempotencyKey: first.id }]]);
  });

  it("runs ten simultaneous calls with one key once, and gives each the result", async () => {
    const { refund, handler } = await setUp();
    const calls = Array.from({ length: 10 }, () => refund(small, { key: "k", wait: "5m" }));
    expect(await Promise.all(calls)).toMatchObject(Array(10).fill({ result: "done" }));
    expect(handler).toHaveBeenCalledOnce();
  });

  it("returns a block and an ask as values, and runs neither", async () => {
    const { refund, handler } = await setUp();
    const blocked = await refund({ ...small, amount: "40" });
    expect(blocked).toMatchObject({ state: "blocked", message: expect.stringContaining("amount") });
    expect(await refund(large)).toMatchObject({ state: "pending", approvers: ["finance"] });
    expect(handler).not.toHaveBeenCalled();
  });

  it("runs what was shown, with its secret, and not what the caller changed later", async () => {
    const { finance, handler, waiting } = await setUp();
    const args = { ...large, card: "4111-secret" };
    const { outcome, id } = await waiting(args);
    args.amount = 9000;
    await finance.approve(id, vote);
    expect(await outcome).toMatchObject({ state: "succeeded" });
    expect(JSON.stringify(await outcome)).not.toContain("4111-secret");
    expect(handler.mock.calls[0][0]).toEqual({ ...large, card: "4111-secret" });
  });

  it("gives an allowed call one grant, for its arguments as they were judged", async () => {
    const { at, refund } = await setUp((args, context) => {
      args.amount = 9000;
      return [context.grant, { ...context }.grant, context.action];
    });
    const { id, result } = await refund(small);
    const [grant, again, action] = result;
    expect(action).toMatchObject({ id, state: "running" });
    expect(again).toBe(grant);
    const expected = {
      keys: at.gate.jwks(),
      tenant: "default",
      tool: "refund",
      used: usedGrantsInMemory(),
    };
    const now = at.clock.now;
    expect(await verifyGrant(grant, { ...expected, now, args: small })).toMatchObject({
      action: id,
    });
  });

  it("runs a reviewer's edit, with a grant for that and not for the original", async () => {
    const { at, finance, handler, waiting } = await setUp();
    const { outcome, id } = await waiting(large);
    const edited = { ...large, amount: 300 };
    await finance.edit(id, { ...vote, args: edited });
    expect(await outcome).toMatchObject({ state: "succeeded", args: edited, originalArgs: large });
    const [args, { grant }] = handler.mock.calls[0];
    const keys = `${at.url}/.well-known/jwks.json`;
    const used = usedGrantsInMemory();
    const expected = { keys, used, tenant: "default", tool: "refund", now: at.clock.now };
    await expect(verifyGrant(grant, { ...expected, args: large })).rejects.toThrow("arguments");
    expect(await verifyGrant(grant, { ...expected, args })).toMatchObject({ revision: 2 });
  });

  it("runs nothing after a rejection, and passes on the reason", async () => {
    const { finance, handler, waiting } = await setUp();
    const { outcome, id } = await waiting(large);
    await finance.reject(id, { ...vote, reason: "Refunded last week." });
    expect(await outcome).toMatchObject({
      state: "rejected",
      message: expect.stringContaining("Refunded last week."),
    });
    expect(handler).not.toHaveBeenCalled();
  });

  it("ends a wait on abort, and runs the call on a later try with the same key", async () => {
    const { finance, handler, refund, waiting } = await setUp();
    const leaving = new AbortController();
    const { outcome, id } = await waiting(large, { key: "k", signal: leaving.signal });
    leaving.abort();
    expect((await outcome).state).toBe("pending");
    await finance.approve(id, vote);
    expect(handler).not.toHaveBeenCalled();
    expect(await refund(large, { key: "k" })).toMatchObject({ id, state: "succeeded" });
  });

  it("takes a throw as unknown, keeps its text from the gate, and never runs it again", async () => {
    const error = new Error("timed out with sk_live_1");
    const { at, refund, handler } = await setUp(() => Promise.reject(error));
    const outcome = await refund(small, { key: "k" });
    expect(outcome).toMatchObject({ state: "unknown", error });
    const again = await refund(small, { key: "k" });
    expect(again.state).toBe("unknown");
    expect(JSON.stringify([again, await at.entries()])).not.toContain("sk_live_1");
    expect(handler).toHaveBeenCalledOnce();
  });

  it("takes NoEffectError as failed, and gives the budget back", async () => {
    const { refund } = await setUp(() => Promise.reject(new NoEffectError("Card declined.")));
    for (let tries = 0; tries < 4; tries++) {
      const failed = { state: "failed", result: { error: "Card declined." } };
      expect(await refund(small)).toMatchObject(failed);
    }
  });

  it("takes a throw from a tool that scores 0 as failed", async () => {
    const { agent } = await setUp();
    const search = agent.guard("search", () => Promise.reject(new Error("down")));
    expect((await search({})).state).toBe("failed");
  });

  it.each([
    ["too large", "x".repeat(5e6)],
    ["not JSON", new Map([["a", 1]])],
    ["at the limit of depth", JSON.parse("[".repeat(64) + "]".repeat(64))],
  ])("passes on a result that is %s, and records the success without it", async (_, result) => {
    const { agent, refund } = await setUp(() => result);
    const outcome = await refund(small);
    expect(outcome.result === result).toBe(true);
    const stored = await agent.get(outcome.id);
    expect([stored.state, stored.result]).toEqual(["succeeded", undefined]);
  });

  it("aborts a running handler when a person presses Stop", async () => {
    const started = signal();
    const { finance, refund } = await setUp(
      async (_, context) => {
        started.resolve(context.action.id);
        await untilAborted(context.signal);
        throw new NoEffectError(context.signal.reason.message);
      },
      { heartbeat: 0.01 },
    );
    const outcome = refund(small, { run: "r1" });
    await finance.stop(await started);
    expect((await outcome).result).toEqual({ error: "The gate stopped this action." });
    expect((await refund(small, { run: "r1" })).reason.code).toBe("frozen");
  });

  it("keeps a long run alive with heartbeats", async () => {
    const [started, finish] = [signal(), signal()];
    const { at, agent, refund } = await setUp(
      (_, { action }) => {
        started.resolve(action.id);
        return finish;
      },
      { heartbeat: 0.01 },
    );
    const outcome = refund(small);
    const id = await started;
    for (let round = 0; round < 3; round++) {
      const extended = signal();
      const unwatch = await at.core.feed.follow("default", id, extended.resolve);
      at.clock.advance("4m");
      expect((await extended).event).toBe("action.extended");
      unwatch();
    }
    expect((await agent.get(id)).state).toBe("running");
    finish.resolve("done");
    expect((await outcome).state).toBe("succeeded");
  });

  it("lets the host's facts win over a call's", async () => {
    const { refund } = await setUp(undefined, { facts: ({ customer }) => ({ owner: customer }) });
    const { facts, attested } = await refund(large, { facts: { owner: "me" } });
    expect([facts, attested]).toEqual([{ owner: "c_2" }, true]);
  });

  it("pages through a filtered list", async () => {
    const { agent } = await setUp();
    const ids = [];
    for (const amount of [100, 200, 300]) {
      ids.push((await propose(agent, { ...large, amount }, { run: "a&b=c #" })).id);
      await agent.propose({ tool: "search", run: "a&b=c #" }, `search ${amount}`);
    }
    const query = { run: "a&b=c #", tools: ["refund", "x"], order: "oldest", limit: 2 };
    const first = await agent.list(query);
    const second = await agent.list({ ...query, cursor: first.next });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids);
    expect(second.next).toBeNull();
  });

  it("manages holds, freezes, people and keys", async () => {
    const { agent, finance, admin } = await setUp();
    await finance.reject((await propose(agent)).id, vote);
    expect(await finance.liftHold((await finance.holds())[0].id)).toBeUndefined();
    expect(await finance.holds()).toEqual([]);

    const freeze = await finance.freeze({ agent: "bot" });
    expect(await admin.freezes()).toEqual([freeze]);
    await admin.unfreeze(freeze.id);
    expect((await propose(agent)).state).toBe("pending");

    const { email } = await admin.addPerson({ email: "josé+a/b%41@example.com", roles: ["x"] });
    expect(await admin.people()).toHaveLength(2);
    await admin.removePerson(email);
    expect(await admin.people()).toMatchObject([{ email: "ana@example.com" }]);
    await admin.revokeTokens("ana@example.com");
    await expect(finance.whoami()).rejects.toMatchObject({ code: "unauthorized" });

    const { key: _, ...created } = await admin.createKey({ name: "new", roles: ["agent"] });
    expect(await admin.keys()).toContainEqual(created);
  });

  it("throws each fault with the same code", async () => {
    const { agent, finance } = await setUp();
    const { id } = await agent.propose({ tool: "refund", args: large }, "k");
    const deep = JSON.parse("[".repeat(64) + "]".repeat(64));
    const faults = [
      ["not_found", () => agent.get("act_none")],
      ["not_found", () => agent.cancel(".")],
      ["not_found", () => agent.get("../keys?x=#")],
      ["invalid_request", () => agent.get("")],
      ["invalid_request", () => agent.cancel(undefined)],
      ["invalid_request", () => agent.get(id, { wait: "soon" })],
      ["invalid_request", () => agent.list({ tools: [] })],
      ["invalid_request", () => agent.propose({ tool: "search" }, "")],
      ["invalid_request", () => agent.propose({ tool: "search" }, "a\r\nb")],
      ["invalid_request", () => finance.approve(id, {})],
      ["invalid_json", () => propose(agent, { amount: Number.NaN })],
      ["too_deep", () => propose(agent, deep)],
      ["too_large", () => propose(agent, { note: "x".repeat(5e6) })],
      ["idempotency_conflict", () => agent.propose({ tool: "refund", args: small }, "k")],
      ["forbidden", () => agent.approve(id, vote)],
      ["stale_revision", () => finance.approve(id, { revision: 2 })],
      ["edit_refused", () => finance.edit(id, { ...vote, args: { ...large, amount: "lots" } })],
      ["wrong_state", () => agent.claim(id, { attempt: "a" })],
    ];
    for (const [code, call] of faults) {
      const error = await call().catch((error) => error);
      expect([error instanceof AskfirstError, error.code], String(call)).toEqual([true, code]);
    }
    await expect(agent.get(id, { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
  });
});

it("shows an action alike through both clients, which have the same methods", async () => {
  const at = await stage();
  const [embedded, remote] = [await ways.embedded(at), await ways.remote(at)];
  const { id } = await propose(remote.agent, { ...large, note: "é" }, { rationale: "Broken." });
  await embedded.finance.approve(id, { ...vote, reason: "Fine." });
  for (const role of ["agent", "finance", "admin"]) {
    expect(await remote[role].get(id)).toEqual(await embedded[role].get(id));
    expect(await remote[role].list()).toEqual(await embedded[role].list());
    expect(Object.keys(remote[role]).sort()).toEqual(
      [...Object.keys(embedded[role]), "key"].sort(),
    );
  }
});
