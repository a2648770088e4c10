import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { MAX_REQUEST_BYTES } from "../../src/json/limits.ts";
import { large, propose, stage } from "./stage.ts";

const problem = (status, code, detail) => ({
  status,
  type: "application/problem+json",
  body: {
    type: "about:blank",
    title: expect.any(String),
    status,
    code,
    detail: expect.stringContaining(detail),
  },
});

const search = (args) => `{"tool":"search","args":${args}}`;
const ofSize = (bytes) => search(`{"q":"${"x".repeat(bytes - search('{"q":""}').length)}"}`);

async function socketTo({ url }) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  await once(socket, "connect");
  return socket;
}

it.each([
  ["broken JSON", () => '{"tool":', 400, "invalid_json", "Invalid JSON"],
  ["a form", () => "tool=search", 400, "invalid_json", "Invalid JSON"],
  ["a duplicate key", () => search('{"q":1,"q":2}'), 400, "invalid_json", 'duplicate key "q"'],
  ["a long integer", () => search('{"q":9007199254740993}'), 400, "invalid_json", "as a string"],
  ["Latin-1", () => Buffer.from(search('{"q":"é"}'), "latin1"), 400, "invalid_json", "UTF-8"],
  ["deep nesting", () => search("[".repeat(1e6)), 400, "too_deep", "64 levels"],
  ["one byte too many", () => ofSize(MAX_REQUEST_BYTES + 1), 413, "too_large", "4 MiB"],
  ["too much in chunks", () => new Blob([ofSize(5e6)]).stream(), 413, "too_large", "4 MiB"],
  ["no body", () => undefined, 400, "invalid_request", "tool"],
  ["a list", () => "[]", 400, "invalid_request", "expected object"],
  ["a misspelt field", () => '{"tool":"search","arg":{}}', 400, "invalid_request", '"arg"'],
  ["a state", () => '{"tool":"refund","state":"approved"}', 400, "invalid_request", '"state"'],
])("refuses %s by name, audits it and stores no action", async (_, body, status, code, detail) => {
  const at = await stage();
  const agent = await at.program(["agent"]);
  const reply = await at.send("POST", "/v1/actions", { key: agent.key, body: body() });
  expect(reply).toMatchObject(problem(status, code, detail));
  expect((await agent.list()).items).toEqual([]);
  expect((await at.entries()).at(-1)).toMatchObject({
    event: "command.refused",
    payload: { command: "propose", code },
  });
});

it.each([
  ["exactly 4 MiB", () => ofSize(MAX_REQUEST_BYTES)],
  ["a body in chunks", () => new Blob([search("{}")]).stream()],
  ["a byte order mark", () => `\ufeff${search("{}")}\r\n`],
  ["null for what is absent", () => '{"tool":"search","run":null,"user":null,"facts":null}'],
])("takes %s", async (_, body) => {
  const at = await stage();
  const { key } = await at.program(["agent"]);
  const reply = await at.send("POST", "/v1/actions", { key, body: body() });
  expect([reply.status, reply.body.state]).toEqual([200, "approved"]);
});

it("answers a blocked call with 200, because it is a decision and no fault", async () => {
  const at = await stage();
  const { key } = await at.program(["agent"]);
  const reply = await at.send("POST", "/v1/actions", { key, body: { tool: "drop_table" } });
  expect(reply).toMatchObject({ status: 200, body: { state: "blocked", decision: "block" } });
});

it("refuses an oversized request from its header, before any of the body is sent", async () => {
  const at = await stage();
  const { key } = await at.program(["agent"]);
  const socket = await socketTo(at);
  const head = `Host: gate\r\nAuthorization: Bearer ${key}\r\nContent-Length: 5000000000`;
  socket.write(`POST /v1/actions HTTP/1.1\r\n${head}\r\n\r\n`);
  expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413/);
  socket.destroy();
});

it.each([
  ["what is not HTTP", "hello\r\n\r\n", "400", "not valid HTTP"],
  ["huge headers", `GET / HTTP/1.1\r\nX: ${"x".repeat(66_000)}\r\n\r\n`, "413", "64 KiB"],
  ["a bad host", "GET / HTTP/1.1\r\nHost: a b\r\nConnection: close\r\n\r\n", "400", "Host"],
])("answers %s with a problem document too", async (_, request, status, detail) => {
  const socket = await socketTo(await stage());
  socket.write(request);
  const reply = await text(socket);
  for (const part of [`HTTP/1.1 ${status}`, "application/problem+json", detail]) {
    expect(reply).toContain(part);
  }
});

it("asks for an idempotency key, and refuses one that is used for another call", async () => {
  const at = await stage();
  const { key } = await at.program(["agent"]);
  const post = (id, amount) =>
    at.send("POST", "/v1/actions", {
      key,
      headers: { "idempotency-key": id },
      body: { tool: "refund", args: { ...large, amount } },
    });
  expect(await post("", 1)).toMatchObject(problem(400, "invalid_request", "Idempotency-Key"));
  expect((await post("k", 1)).body.id).toBe((await post("k", 1)).body.id);
  expect(await post("k", 2)).toMatchObject(problem(409, "idempotency_conflict", "other arguments"));
});

it("names the limit of pending actions", async () => {
  const at = await stage({ maxPending: 1 });
  const agent = await at.program(["agent"]);
  await propose(agent);
  const body = { tool: "refund", args: { ...large, amount: 500 } };
  expect(await at.send("POST", "/v1/actions", { key: agent.key, body })).toMatchObject(
    problem(429, "too_many_pending", "1 pending"),
  );
});

it("takes a credential only from a Bearer header, and not once it is revoked", async () => {
  const at = await stage();
  const { key } = await at.program(["agent"]);
  const whoami = (authorization, query = "") =>
    at.send("GET", `/v1/whoami${query}`, { headers: { authorization } });
  expect((await whoami(`bearer  ${key}`)).status).toBe(200);
  for (const reply of [await whoami(key), await whoami("", `?access_token=${key}`)]) {
    expect(reply).toMatchObject(problem(401, "unauthorized", "Authorization: Bearer"));
    expect(reply.headers.get("www-authenticate")).toBe("Bearer");
  }
  const admin = at.gate.admin();
  await admin.revokeKey((await admin.keys())[0].id);
  expect(await whoami(`Bearer ${key}`)).toMatchObject(problem(401, "unauthorized", "revoked"));
});

it.each([
  ["/v1/actions?state=waiting", "state"],
  ["/v1/actions?status=pending", '"status"'],
  ["/v1/actions?state=pending&state=approved", "state"],
  ["/v1/actions?limit=201", "limit"],
  ["/v1/actions?cursor=1%20OR%201", "cursor"],
  ["/v1/actions/x?wait=soon", "wait"],
  ["/v1/actions/x?wait=-1", "wait"],
  ["/v1/actions/x?until=never", "until"],
])("refuses the query of %s", async (path, detail) => {
  const at = await stage();
  const reply = await at.send("GET", path, await at.program(["agent"]));
  expect(reply).toMatchObject(problem(400, "invalid_request", detail));
});

it("takes an empty state and cursor as absent", async () => {
  const at = await stage();
  const agent = await at.program(["agent"]);
  await propose(agent);
  expect((await at.send("GET", "/v1/actions?state=&cursor=", agent)).body.items).toHaveLength(1);
});

it("changes nothing on a GET or HEAD of a command, and says which method it takes", async () => {
  const at = await stage();
  const finance = await at.person();
  const { id } = await propose(await at.program(["agent"]));
  const reply = await at.send("GET", `/v1/actions/${id}/approve`, finance);
  expect(reply).toMatchObject(problem(405, "method_not_allowed", "POST"));
  expect(reply.headers.get("allow")).toBe("POST");
  expect((await at.send("HEAD", `/v1/actions/${id}/approve`, finance)).status).toBe(405);
  expect(await at.send("GET", "/v2/actions")).toMatchObject(problem(404, "not_found", "openapi"));
  expect((await finance.get(id)).state).toBe("pending");
});

it("answers 503 with a time to retry when the store is closed", async () => {
  const at = await stage();
  const agent = await at.program(["agent"]);
  await at.gate.close();
  const reply = await at.send("POST", "/v1/actions", { key: agent.key, body: search("{}") });
  expect(reply).toMatchObject({ status: 503, body: { code: "store_unavailable" } });
  expect(reply.headers.get("retry-after")).toBe("1");
});
