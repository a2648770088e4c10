import { query } from "@anthropic-ai/claude-agent-sdk";
import { openGate } from "askfirst";
import { gateHooks } from "askfirst/claude-agent";

const gate = await openGate({ policy: "askfirst.yaml" });
const hooks = gateHooks(gate.agent("coding-agent"), { wait: "5m" });

const prompt = process.argv[2] ?? "Delete the folder old-logs with a shell command.";
for await (const message of query({ prompt, options: { hooks, settingSources: [] } })) {
  if (message.type === "result") console.log(message.result);
}
await gate.close();
