import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { definePolicy, openGate } from "askfirst";
import { connect } from "askfirst/client";
import { type OverFloor, overFloor } from "./floor.ts";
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
  const tools = { read_text_file: { class: "read", args: { path: "path" } } };
  const { folder } = newProject(parent, { version: 1, tools });
  const path = join(folder, "note.txt");
  writeFileSync(path, "hello");
  const server = [resolve("@modelcontextprotocol/server-filesystem/dist/index.js"), folder];
  const command = process.execPath;
  const clients: Client[] = [];
  const readThrough = async (args: string[]) => {
    const client = new Client({ name: "bench", version: "1" });
    clients.push(client);
    await client.connect(
      new StdioClientTransport({ command, args, cwd: folder, stderr: "ignore" }),
    );
    return async () => {
      const result = await client.callTool({ name: "read_text_file", arguments: { path } });
      if (result.isError) throw new Error(`The read failed: ${JSON.stringify(result.content)}`);
    };
  };
  try {
    const gated = await readThrough([MAIN, "mcp", "--", command, ...server]);
    return await overFloor(folder, gated, await readThrough(["-e", RELAY, ...server]));
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
