import { randomUUID } from "node:crypto";
import { Agent, RunState, run, setTracingDisabled, tool } from "@openai/agents";
import {
  assistantMessage,
  functionCall,
  modelResponder,
  ScriptedModel,
} from "@openai/agents/testing";
import { openGate } from "askfirst";
import { gateTools, resume } from "askfirst/openai-agents";
import { z } from "zod";

const refund = tool({
  name: "issue_refund",
  description: "Refunds a customer.",
  parameters: z.object({ customer: z.string(), amount: z.number() }),
  execute: ({ customer, amount }) => `Refunded ${amount} to ${customer}.`,
});

// Stands in for a real model: it asks for a refund, then repeats the tool's answer.
setTracingDisabled(true);
const model = new ScriptedModel([
  [functionCall("issue_refund", { customer: "c_88", amount: 400 }, { callId: "call_1" })],
  modelResponder(({ request }) => [assistantMessage(request.input.at(-1).output.text)]),
]);

const gate = await openGate({ policy: "askfirst.yaml" });
const tools = gateTools(gate.agent("support-bot"), [refund], {
  run: ({ context }) => context.chat,
});
const support = new Agent({ name: "Support", model, tools });

const { state } = await run(support, "Refund my order.", { context: { chat: randomUUID() } });
const saved = state.toString();
for (const { id } of (await resume(state)).pending) console.log(`askfirst approve ${id}`);

// The saved state is all that the rest needs, so it could run in another process.
const { input } = await resume(await RunState.fromString(support, saved), { wait: "10m" });
if (input) console.log((await run(support, input)).finalOutput);
await gate.close();
