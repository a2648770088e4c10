import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { definePolicy, openGate } from "askfirst";
import { connect } from "askfirst/client";
import { inTurns, type OverFloor, overFloor } from "./floor.ts";
import { readBy, reads } from "./read.ts";
import { addressOf, kill, MAIN, serve, startNode } from "./serve.ts";

const { resolve } = createRequire(import.meta.url);

const ECHO_SERVER = `
  const server = http.createServer((request, reply) => request.pipe(reply));
  server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

const RELAY = `
  const server = child_process.spawn(process.execPath, process.argv.slice(1));
  process.stdin.pipe(server.stdin);
  server.stdout.pipe(process.stdout);`;

const READ = "read_text_file";
const fileRead = { class: "read", args: { path: "path" } };

function newProject(parent: string, document: object) {
  const folder = realpathSync(mkdtempSync(join(parent, "allowed-")));
  const policy = join(folder, "askfirst.yaml");
  writeFileSync(policy, JSON.stringify(document));
  return { folder, policy, data: join(folder, ".askfirst") };
}

export async function allowedEmbedded(parent: string): Promise<OverFloor> {
  const { folder, data } = newProject(parent, reads);
  const gate = await openGate({ data, policy: definePolicy(reads) });
  return overFloor(folder, readBy(gate.agent("support"))).finally(() => gate.close());
}

/** The floor's two requests go to a server that only echoes them. */
export async function allowedOverHttp(parent: string): Promise<OverFloor> {
  const { folder, ...store } = newProject(parent, reads);
  const gate = await openGate(store);
  const { key } = await gate.admin().createKey({ name: "support", roles: ["agent", "executor"] });
  await gate.close();
  const echo = startNode(["-e", ECHO_SERVER]);
  const [echoUrl, { url, child }] = await Promise.all([addressOf(echo), serve(store)]);
  const post = (body: object) =>
    new Promise((resolve, reject) => {
      const outgoing = request(String(echoUrl), { method: "POST" }, (reply) =>
        resolve(json(reply)),
      );
      outgoing.on("error", reject).end(JSON.stringify(body));
    });
  const carry = async () => {
    await post({ tool: "get_order", args: { order: "c1" } });
    await post({ outcome: "succeeded" });
  };
  try {
    return await overFloor(folder, readBy(connect({ url, key })), carry);
  } finally {
    await Promise.all([kill(echo), kill(child)]);
  }
}

/** A small read from the reference file server. The floor's goes through a relay that only forwards. */
export async function allowedThroughProxy(parent: string): Promise<OverFloor> {
  const { folder } = newProject(parent, { version: 1, tools: { [READ]: fileRead } });
  return withFileServer(folder, async (server, readThrough) => {
    const gated = await readThrough([MAIN, "mcp", "--", process.execPath, ...server]);
    return overFloor(folder, gated, await readThrough(["-e", RELAY, ...server]));
  });
}

/** The same through a gateway of `count` servers, beside an embedded allowed call and the relay. */
export async function allowedThroughGateway(parent: string, count: number): Promise<OverFloor> {
  const names = Array.from({ length: count }, (_, index) => `files${index}`);
  const tools = Object.fromEntries(names.map((name) => [`${name}__${READ}`, fileRead]));
  const { folder } = newProject(parent, { version: 1, tools });
  const gate = await openGate({ data: join(folder, "embedded"), policy: definePolicy(reads) });
  return withFileServer(folder, async (args, readThrough) => {
    const servers = names.map((name) => [name, { command: process.execPath, args }]);
    const config = join(folder, "servers.json");
    writeFileSync(config, JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
    const [ms = 0, embeddedMs = 0, carryMs = 0] = await inTurns([
      await readThrough([MAIN, "mcp", "--config", config], `files0__${READ}`),
      readBy(gate.agent("support")),
      await readThrough(["-e", RELAY, ...args]),
    ]);
    return { ms, floorMs: embeddedMs + carryMs, carryMs };
  }).finally(() => gate.close());
}

type ReadThrough = (args: string[], tool?: string) => Promise<() => Promise<void>>;

async function withFileServer(
  folder: string,
  measure: (server: string[], readThrough: ReadThrough) => Promise<OverFloor>,
): Promise<OverFloor> {
  const path = join(folder, "note.txt");
  writeFileSync(path, "hello");
  const server = [resolve("@modelcontextprotocol/server-filesystem/dist/index.js"), folder];
  const command = process.execPath;
  const clients: Client[] = [];
  const readThrough: ReadThrough = async (args, name = READ) => {
    const client = new Client({ name: "bench", version: "1" });
    clients.push(client);
    await client.connect(
      new StdioClientTransport({ command, args, cwd: folder, stderr: "ignore" }),
    );
    return async () => {
      const result = await client.callTool({ name, arguments: { path } });
      if (result.isError) throw new Error(`The read failed: ${JSON.stringify(result.content)}`);
    };
  };
  try {
    return await measure(server, readThrough);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
