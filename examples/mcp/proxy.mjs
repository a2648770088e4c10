// What `askfirst mcp --facts facts.mjs -- COMMAND…` does, in code: node proxy.mjs COMMAND…
import { openGate } from "askfirst";
import { mcpProxy } from "askfirst/mcp";
import facts from "./facts.mjs";

const [command, ...args] = process.argv.slice(2);
const gate = await openGate({ policy: "askfirst.yaml", protect: ["facts.mjs", "proxy.mjs"] });
const proxy = mcpProxy({ client: gate.agent("mcp"), upstream: { command, args }, facts });

await proxy.serveStdio();
await proxy.close();
await gate.close();
