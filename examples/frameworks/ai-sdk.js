import { randomUUID } from "node:crypto";
import { generateText, stepCountIs, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { openGate } from "askfirst";
import { gateTools, resume } from "askfirst/ai-sdk";
import { z } from "zod";

const issue_refund = tool({
  inputSchema: z.object({ customer: z.string(), amount: z.number() }),
  execute: ({ customer, amount }) => `Refunded ${amount} to ${customer}.`,
});

// Stands in for a real model: it asks for a refund, then repeats the tool's answer.
const model = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const { output } = prompt.at(-1).content[0];
    const input = '{"customer":"c_88","amount":400}';
    const part = output
      ? { type: "text", text: output.value.message ?? output.value }
      : { type: "tool-call", toolCallId: "call_1", toolName: "issue_refund", input };
    const usage = { inputTokens: {}, outputTokens: {} };
    return { content: [part], finishReason: { unified: "stop" }, usage, warnings: [] };
  },
});

const gate = await openGate({ policy: "askfirst.yaml" });
const tools = gateTools(gate.agent("support-bot"), { issue_refund }, { run: randomUUID() });

const messages = [{ role: "user", content: "Refund my order." }];
const first = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
messages.push(...first.response.messages);
for (const { id } of (await resume(tools, messages)).pending) console.log(`askfirst approve ${id}`);

// The messages are all that the rest needs, so it could run in another process.
const { input } = await resume(tools, messages, { wait: "10m" });
if (input) console.log((await generateText({ model, tools, messages: input })).text);
await gate.close();
