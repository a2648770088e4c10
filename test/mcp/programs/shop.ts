// The shop on stdio. It writes each call to the file that it is given, and dies on a refund of 666.
import { appendFileSync } from "node:fs";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { shop } from "../shop.ts";

const served = shop();
served.during = async (params) => {
  appendFileSync(process.argv[2], `${JSON.stringify(params.arguments)}\n`);
  if (params.arguments.amount === 666) process.kill(process.pid, "SIGKILL");
  if (params.arguments.q !== "environment") return undefined;
  return { content: [{ type: "text", text: Object.keys(process.env).join(" ") }] };
};
await served.server().connect(new StdioServerTransport());
