// A server whose tools are those of a file, which starts by printing its credential.
// Given a second file, it hangs until that exists.
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

console.error(`Signed in with ${process.env.SHOP_TOKEN}`);
while (process.argv[3] && !existsSync(process.argv[3])) await setTimeout(50);
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "listed", version: "1" },
  }),
  "tools/list": () => ({ tools: JSON.parse(readFileSync(process.argv[2], "utf8")) }),
  "tools/call": () => ({ content: [{ type: "text", text: "Listed." }] }),
};
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method](params) }));
}
