import { expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { main, startNode } from "../cli/processes.ts";
import { askfirst, json, ok, project } from "../cli/shell.ts";
import { nextWaiter, propose, signal, small, stage } from "../server/stage.ts";
import { logOf } from "../support/desk.ts";
import { canStartCluster, startCluster } from "../support/postgres.ts";

const drain = vi.hoisted(() => ({ ms: 987_654, over: undefined }));

// The test ends the drain, so that a slow machine cannot.
vi.mock("node:timers/promises", async (original) => {
  const timers = await original();
  const setTimeout = (ms, ...rest) =>
    ms === drain.ms ? drain.over : timers.setTimeout(ms, ...rest);
  return { ...timers, setTimeout };
});

const notReady = (code) => ({ status: 503, body: { code } });

it("stops being ready, serves on, then ends waits and streams and finishes its writes", async () => {
  drain.over = signal();
  const at = await stage({ server: { drainMs: drain.ms } });
  onTestFinished(() => drain.over.resolve());
  const agent = await at.program(["agent"], { retryFor: 0 });
  expect(await at.send("GET", "/readyz")).toMatchObject({ status: 200, body: { status: "ready" } });
  const { id } = await propose(agent);
  const headers = { authorization: `Bearer ${agent.key}` };
  const stream = (await fetch(`${at.url}/v1/events`, { headers })).text();
  const waiter = nextWaiter(at.core);
  const wait = at.send("GET", `/v1/actions/${id}?wait=300`, agent);
  await waiter;

  const stopped = at.stop();
  expect(await at.send("GET", "/readyz")).toMatchObject(notReady("store_unavailable"));
  expect(JSON.parse(at.logged.at(-1))).toMatchObject({ route: "/readyz", level: 40 });
  expect((await at.send("GET", "/healthz")).status).toBe(200);

  const { database } = at.core;
  const { transact } = database;
  database.transact = async (...args) => {
    drain.over.resolve();
    await Promise.all([wait, stream]);
    return transact.apply(database, args);
  };
  expect((await propose(agent, small)).state).toBe("approved");
  expect(await wait).toMatchObject({ status: 200, body: { state: "pending" } });
  await stopped;
  await expect(at.send("GET", "/healthz")).rejects.toThrow();
});

it.each([
  ["has no policy", "DELETE FROM settings WHERE name = 'policy'", "no_policy"],
  ["is newer", "UPDATE settings SET value = '999' WHERE name = 'version'", "store_too_new"],
  [
    "was moved",
    `INSERT INTO settings VALUES ('closure', '{"why":"moved","id":"x"}')`,
    "store_unavailable",
  ],
])("is not ready when the store %s", async (_name, sql, code) => {
  const at = await stage();
  await at.core.database.all(sql);
  expect(await at.send("GET", "/readyz")).toMatchObject(notReady(code));
});

it("is not ready when the store does not answer", async () => {
  const at = await stage();
  const released = signal();
  onTestFinished(() => released.resolve());
  void at.core.database.transact("default", () => released);
  expect((await at.send("GET", "/readyz")).body.detail).toBe("The store does not answer.");
});

it.skipIf(!canStartCluster)(
  "is alive but not ready while PostgreSQL is down (needs postgresql installed)",
  async () => {
    const cluster = await startCluster();
    onTestFinished(() => cluster.stop());
    const at = await stage({ database: cluster.url });
    await cluster.crash();
    const reply = await at.send("GET", "/readyz");
    expect(reply).toMatchObject(notReady("store_unavailable"));
    expect(reply.body.detail).not.toContain("127.0.0.1");
    const stranger = await at.send("GET", "/v1/whoami", { key: `afk_${"0".repeat(64)}` });
    expect(stranger.body).toMatchObject({ code: "store_unavailable", detail: reply.body.detail });
    expect((await at.send("GET", "/healthz")).status).toBe(200);
    await cluster.start();
    await vi.waitFor(
      async () => expect((await at.send("GET", "/readyz")).status).toBe(200),
      60_000,
    );
  },
);

it("logs no argument, credential, URL or error text, whatever goes wrong", async () => {
  const MARK = "zq7marker";
  const at = await stage({ server: { rateLimit: 4 } });
  const [{ key }, ana] = [await at.program(["agent", "executor"]), await at.person()];
  const headers = { "idempotency-key": MARK, cookie: MARK, "user-agent": MARK, referer: MARK };
  const args = { customer: MARK, amount: 400, card: MARK, note: MARK };
  const call = { tool: "refund", args, run: MARK, user: MARK, rationale: MARK };
  const post = (path, body, as = key) => at.send("POST", path, { key: as, body, headers });
  const { id } = (await post("/v1/actions", call)).body;
  await post(`/v1/actions/${id}/approve`, { revision: 1, reason: MARK }, ana.key);
  await post(`/v1/actions/${id}/claim`, { attempt: MARK });
  await post(`/v1/actions/${id}/report`, { attempt: MARK, outcome: "succeeded", result: MARK });
  for (const body of [{ tool: MARK, args }, { [MARK]: 1 }, `{"${MARK}":1,"${MARK}":2}`, MARK]) {
    await post("/v1/actions", body);
  }
  await post("/v1/actions", call, MARK);
  const paths = [
    `/v1/actions/${MARK}`,
    `/v1/actions?${MARK}=${MARK}`,
    `/${MARK}%`,
    `/readyz?${MARK}`,
  ];
  for (const path of paths) await at.send("GET", path, { key, headers });
  await at.send("DELETE", `/v1/people/${MARK}@example.com`, { key });
  await at.send("PUT", `/v1/actions/${MARK}`, { key });

  const cause = new TypeError(`postgres://gate:${MARK}@db.example/gate`);
  for (const thrown of [new Error(`${MARK}\n    at ${MARK} (${MARK}.ts:1:1)`, { cause }), cause]) {
    at.core.database.transact = () => Promise.reject(thrown);
    await post("/v1/actions", call);
  }
  while ((await at.send("GET", `/v1/actions/${MARK}`, { key })).status !== 429);

  const statuses = new Set(at.logged.map((line) => JSON.parse(line).status));
  expect([...statuses].sort()).toEqual([200, 400, 401, 403, 404, 405, 409, 429, 500]);
  for (const text of [MARK, key, ana.key, "ana@"]) expect(at.logged.join()).not.toContain(text);
});

it("serves with the limits that it is given, writes only JSON to stderr and ends on SIGTERM", async () => {
  await project();
  const key = await ok("keys create bot --roles agent");
  const flags = "serve --port 0 --rate-limit 1 --max-queued 5 --max-queued-mib 1 --drain 1";
  const server = startNode(main, flags.split(" "));
  const [, url] = await server.sees(/listening on (\S+)\n/);
  const agent = connect({ url, key, retryFor: 0 });
  const flood = await Promise.allSettled(Array.from({ length: 200 }, () => agent.whoami()));
  expect(flood.map(({ reason }) => reason?.code)).toContain("rate_limited");
  const { code, stderr } = await server.stop("SIGTERM");
  const lines = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([code, lines.at(-1).msg]).toEqual([0, "stopping"]);
});

it("resolves several actions in one command, and stops at the first that it cannot", async () => {
  const { token, gate, refund } = await project();
  const unknown = async (customer) => {
    const { id } = await refund(5, customer, { claim: "a" });
    return (await gate.agent("support-bot").report(id, { attempt: "a", outcome: "unknown" })).id;
  };
  const [a, b, c] = [await unknown("a"), await unknown("b"), await unknown("c")];
  const { code } = await askfirst(
    `resolve ${a} ${b} act_none ${c} --outcome failed --token`,
    token,
  );
  expect(code).toBe(2);
  expect((await json("pending --state unknown")).map(({ id }) => id)).toEqual([c]);
});

it("logs a signing key's rotation and revocation in every tenant", async () => {
  const { gate } = await project();
  await ok("keys create bot --roles agent --tenant loja");
  const [old] = (await json("signing-keys list")).filter(({ use }) => use === "grant");
  const kid = await ok("signing-keys rotate grant");
  await ok("signing-keys revoke --", old.kid);
  for (const tenant of ["default", "loja"]) {
    expect((await logOf(gate, { tenant })).slice(-2)).toMatchObject([
      { event: "signing-key.rotated", actor: "operator", payload: { kid, use: "grant" } },
      { event: "signing-key.revoked", payload: { kid: old.kid, use: "grant" } },
    ]);
  }
});
