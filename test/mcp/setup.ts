import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Client as V2Client } from "@modelcontextprotocol/client";
import { Client as V1Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { onTestFinished, vi } from "vitest";
import { mcpGateway, mcpProxy } from "../../src/adapters/mcp/index.ts";
import { definePolicy } from "../../src/index.ts";
import { testGate } from "../../src/testing/index.ts";
import { shop, shopPolicy } from "./shop.ts";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const tsx = pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href;

/** Node's arguments. */
export const typeScript = (path) => ["--import", tsx, inRepository(path)];
export const fileServer = inRepository(
  "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
);

export const TOKEN = "a-token-for-the-tests";
export const PUBLIC_URL = "http://127.0.0.1:8080";

const info = { name: "test", version: "1.0.0" };
export const clients = {
  v1: (options?) => new V1Client(info, options),
  v2: (options?) => new V2Client(info, options),
  "v2 on 2026-07-28": (options?) =>
    new V2Client(info, { ...options, versionNegotiation: { mode: { pin: "2026-07-28" } } }),
};

export function emptyFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-mcp-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function connected(client, transport) {
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

export const inMemory = (served) => async () => {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await served.server().connect(far);
  return near;
};

export function attach(proxy, client = clients.v1()) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  proxy.serve(far).catch(() => {});
  return connected(client, near);
}

/** A gate with a reviewer, and a way to start proxies on it. */
export async function desk(policy = definePolicy(shopPolicy), gateOptions = {}) {
  const gate = await testGate({ policy, publicUrl: PUBLIC_URL, ...gateOptions });
  onTestFinished(() => gate.close());
  const person = await gate.person("ana@shop.example", ["finance", "reviewer"]);
  const served = shop();
  const notices = [];
  function start(options = {}, open = mcpProxy) {
    const proxy = open({
      client: gate.agent("bot"),
      upstream: inMemory(served),
      name: "shop",
      data: ":memory:",
      wait: 0,
      onNotice: (message) => notices.push(message),
      ...options,
    });
    onTestFinished(() => proxy.close());
    return proxy;
  }
  const actions = async (query?) => (await gate.admin().list({ order: "oldest", ...query })).items;
  return {
    gate,
    person,
    served,
    notices,
    start,
    gateway: (servers) => start({ servers, name: "all" }, mcpGateway),
    actions,
    approve: (id) => person.approve(id, { revision: 1 }),
    ended: (id) => gate.executor().get(id, { wait: 100, until: "ended" }),
    firstPending: () => eventually(async () => (await actions({ state: "pending" }))[0]),
  };
}

export const eventually = (look) => vi.waitUntil(look, { timeout: 100_000, interval: 20 });

export const call = (client, name, args = {}) => client.callTool({ name, arguments: args });
export const refund = (client, amount, customer = "c_88") =>
  call(client, "refund", { customer, amount });
export const status = (client, id) => call(client, "askfirst_status", { id });

export const about = (result) => result._meta.askfirst;
export const textOf = (result) => result.content.map(({ text }) => text).join("\n");
export const namesOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);

/** A promise with its own switch. */
export function latch() {
  let open = (_value?) => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
