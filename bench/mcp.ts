import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { MAIN } from "./serve.ts";

const WARM_UP = 500;
const CALLS = 1500;

const { resolve } = createRequire(import.meta.url);
const fileServer = resolve("@modelcontextprotocol/server-filesystem/dist/index.js");

const policy = { version: 1, tools: { read_text_file: { class: "read", args: { path: "path" } } } };

export interface Latency {
  medianMs: number;
  p99Ms: number;
  /** The median, less that of the same call made directly. */
  addedMs: number;
}

/**
 * What `askfirst mcp` adds to an allowed call: a small read from the reference file server over
 * stdio, one at a time. The three routes take turns, so that a busy machine weighs on each alike.
 * On disk every call makes two synced commits, the claim and the report.
 */
export async function benchMcp(): Promise<Record<"direct" | "onDisk" | "inMemory", Latency>> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-bench-")));
  const path = join(folder, "note.txt");
  writeFileSync(path, "hello");
  writeFileSync(join(folder, "askfirst.yaml"), JSON.stringify(policy));
  const server = [fileServer, folder];
  const behind = (data: string) => [MAIN, "mcp", "--data", data, "--", process.execPath, ...server];
  const routes = [server, behind(".askfirst"), behind(":memory:")].map((args) => ({
    args,
    client: new Client({ name: "bench", version: "1" }),
    times: [] as number[],
  }));

  try {
    for (const { client, args } of routes) {
      const command = process.execPath;
      await client.connect(
        new StdioClientTransport({ command, args, cwd: folder, stderr: "ignore" }),
      );
    }
    for (let round = 0; round < WARM_UP + CALLS; round++) {
      for (const { client, times } of routes) {
        const start = performance.now();
        const result = await client.callTool({ name: "read_text_file", arguments: { path } });
        if (round >= WARM_UP) times.push(performance.now() - start);
        if (result.isError) throw new Error(`The read failed: ${JSON.stringify(result.content)}`);
      }
    }
  } finally {
    await Promise.all(routes.map(({ client }) => client.close()));
    rmSync(folder, { recursive: true, force: true });
  }

  const quantile = (route: number, share: number) =>
    routes[route]?.times.sort((a, b) => a - b)[Math.floor(CALLS * share)] ?? Number.NaN;
  const rounded = (ms: number) => Number(ms.toFixed(2));
  const latency = (route: number): Latency => ({
    medianMs: rounded(quantile(route, 0.5)),
    p99Ms: rounded(quantile(route, 0.99)),
    addedMs: rounded(quantile(route, 0.5) - quantile(0, 0.5)),
  });
  return { direct: latency(0), onDisk: latency(1), inMemory: latency(2) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(await benchMcp());
