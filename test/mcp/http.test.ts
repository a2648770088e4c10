import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { StreamableHTTPClientTransport as V2Http } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as V1Http } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import {
  about,
  attach,
  call,
  clients,
  connected,
  desk,
  eventually,
  latch,
  namesOf,
  refund,
  TOKEN,
  textOf,
} from "./setup.ts";

const authorization = `Bearer ${TOKEN}`;
const json = { "content-type": "application/json", accept: "application/json, text/event-stream" };

function post(url, body, headers = {}, signal?) {
  const text = typeof body === "string" ? body : JSON.stringify({ jsonrpc: "2.0", id: 1, ...body });
  const all = { ...json, authorization, ...headers };
  return fetch(url, { method: "POST", body: text, headers: all, signal });
}

const clientInfo = { name: "test", version: "1" };
const initialize = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
};

async function session(url) {
  const response = await post(url, initialize);
  await response.text();
  return { "mcp-session-id": response.headers.get("mcp-session-id") };
}

async function listening(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${server.address().port}/mcp` };
}

test.each(Object.keys(clients))("serves %s over HTTP, with list changes", async (kind) => {
  const { start, served, approve } = await desk();
  const { url } = await start().listen({ token: TOKEN });
  const changes = [];
  const listChanged = { tools: { debounceMs: 0, onChanged: (_, tools) => changes.push(tools) } };
  const Transport = kind === "v1" ? V1Http : V2Http;
  const transport = new Transport(new URL(url), { requestInit: { headers: { authorization } } });
  const client = await connected(clients[kind]({ listChanged }), transport);

  expect(await namesOf(client)).toContain("refund");
  await approve(about(await refund(client, 400)).id);
  expect((await refund(client, 400)).structuredContent).toEqual({ receipt: "r1" });
  expect(served.calls).toHaveLength(1);

  served.tools.shift();
  await eventually(() => served.servers[0].sendToolListChanged().then(() => changes.length));
  expect(changes[0].map(({ name }) => name)).not.toContain("look_up");
});

test("refuses a missing token, a foreign origin and a bad body before anything runs", async () => {
  const { start, served } = await desk();
  const { url } = await start().listen({ token: TOKEN, origins: ["https://app.example/"] });
  const known = await session(url);
  const read = { method: "tools/call", params: { name: "look_up", arguments: { q: "x" } } };
  const twice = JSON.stringify({ jsonrpc: "2.0", id: 1, ...read }).replace('"q"', '"q":"y","q"');
  const attempts = [
    [read, { authorization: "" }, 401],
    [read, { authorization: `${authorization}x` }, 401],
    [read, { origin: "https://app.example.evil.example" }, 403],
    [read, { origin: "null" }, 403],
    [read, { "mcp-session-id": "another" }, 404],
    [twice, {}, 400],
    ["", {}, 400],
    [`"${"x".repeat(5 << 20)}"`, {}, 413],
  ];
  for (const [body, headers, status] of attempts) {
    const response = await post(url, body, { ...known, ...headers });
    expect([response.status, (await response.json()).error.message]).toEqual([
      status,
      expect.stringMatching(/^Not run\. ./),
    ]);
  }
  expect(served.calls).toEqual([]);

  const welcome = await post(url, read, { ...known, origin: "https://app.example" });
  expect(welcome.headers.get("access-control-allow-origin")).toBe("https://app.example");
  expect(await welcome.text()).toContain("r1");
  await expect(start().listen({ token: "short" })).rejects.toThrow("at least 16");
});

const big = { name: "refund", arguments: { customer: "c_88", amount: 400 } };
const modern = {
  _meta: {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": clientInfo,
    "io.modelcontextprotocol/clientCapabilities": {},
  },
};
const modernHeaders = {
  "mcp-protocol-version": "2026-07-28",
  "mcp-method": "tools/call",
  "mcp-name": "refund",
};

test.each(["2025", "2026"])("keeps a silent %s wait alive, as a stream", async (era) => {
  const { start, firstPending } = await desk();
  const { url } = await start({ wait: 600 }).listen({ token: TOKEN });
  const headers = era === "2025" ? await session(url) : modernHeaders;
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const params = era === "2025" ? big : { ...big, ...modern };
  const replying = post(url, { method: "tools/call", params }, headers);
  await firstPending();
  vi.advanceTimersByTime(30_000);

  const response = await replying;
  expect(response.headers.get("content-type")).toContain("text/event-stream");
  const { value } = await response.body.getReader().read();
  expect(Buffer.from(value).toString()).toMatch(/^:/);
});

test("a client that hangs up without cancelling gets the result on its retry", async () => {
  const { start, served, approve, ended, firstPending } = await desk();
  const { url } = await start({ wait: 100 }).listen({ token: TOKEN });
  const headers = await session(url);
  const leaving = new AbortController();
  const request = { method: "tools/call", params: big };
  const first = post(url, request, headers, leaving.signal).then((reply) => reply.text());
  const { id } = await firstPending();
  leaving.abort();
  await first.catch(() => {});
  await session(url);
  await approve(id);
  await ended(id);

  expect(await (await post(url, { ...request, id: 2 }, headers)).text()).toContain('"r1"');
  expect(served.calls).toHaveLength(1);
});

/** The shop over Streamable HTTP, with sessions. */
async function httpShop(served) {
  const sessions = new Map();
  const http = await listening(async (request, response) => {
    if (request.headers.authorization !== "Bearer shop") return response.writeHead(401).end();
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    let transport = sessions.get(id);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => void sessions.set(id, transport),
      });
      await served.server().connect(transport);
    }
    return transport.handleRequest(request, response);
  });
  const upstream = { url: http.url, headers: { authorization: "Bearer shop" } };
  return { ...http, sessions, upstream };
}

test("fronts an HTTP server, and starts a new session when that one restarts", async () => {
  const { start, served, approve, ended } = await desk();
  const { upstream, sessions } = await httpShop(served);
  const client = await attach(start({ upstream }));
  const { id } = about(await refund(client, 400));
  sessions.clear();
  await approve(id);
  expect((await ended(id)).state).toBe("succeeded");

  await eventually(
    async () => about(await call(client, "look_up", { q: "x" })).state === "succeeded",
  );
  sessions.clear();
  expect(about(await refund(client, 5)).state).not.toBe("unknown");
  await expect(attach(start({ upstream: { url: upstream.url } }))).rejects.toThrow(
    "The MCP server cannot be reached",
  );
});

test("a stream that breaks during a call is unknown, and is not sent again", async () => {
  const { start, served } = await desk();
  const { upstream, server } = await httpShop(served);
  const client = await attach(start({ upstream }));
  const heard = latch();
  served.during = async ({ _meta }, { sendNotification }) => {
    const params = { progressToken: _meta.progressToken, progress: 1 };
    await sendNotification({ method: "notifications/progress", params });
    await heard.opened;
    server.closeAllConnections();
  };
  const request = { name: "refund", arguments: { customer: "c_88", amount: 5 } };
  const result = await client.callTool(request, undefined, { onprogress: heard.open });
  expect(about(result).state).toBe("unknown");
  expect(served.calls).toHaveLength(1);
});

test("lets a v1 client use a server that speaks only 2026-07-28", async () => {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "new", version: "1" });
      server.registerTool("look_up", { inputSchema: z.object({ q: z.string() }) }, ({ q }) => ({
        content: [{ type: "text", text: `found ${q}` }],
      }));
      return server;
    },
    { legacy: "reject" },
  );
  const { url } = await listening(
    getRequestListener(handler.fetch, { overrideGlobalObjects: false }),
  );
  const { start } = await desk();
  const client = await attach(start({ upstream: { url } }));
  expect(await namesOf(client)).toEqual(["look_up"]);
  expect(textOf(await call(client, "look_up", { q: "x" }))).toBe("found x");
});
