// A server whose tools are those of a file, which starts by printing its credential.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

console.error(`Signed in with ${process.env.SHOP_TOKEN}`);
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "listed", version: "1" },
  }),
  "tools/list": () => ({ tools: JSON.parse(readFileSync(process.argv[2], "utf8")) }),
};
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method](params) }));
}
