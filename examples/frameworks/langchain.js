import { randomUUID } from "node:crypto";
import { fakeModel } from "@langchain/core/testing";
import { MemorySaver } from "@langchain/langgraph";
import { openGate } from "askfirst";
import { gateMiddleware, resume } from "askfirst/langchain";
import { AIMessage, createAgent, tool } from "langchain";
import { z } from "zod";

const refund = tool(({ customer, amount }) => `Refunded ${amount} to ${customer}.`, {
  name: "issue_refund",
  schema: z.object({ customer: z.string(), amount: z.number() }),
});

// Stands in for a real model: it asks for a refund, then repeats the tool's answer.
const model = fakeModel()
  .respondWithTools([{ name: "issue_refund", args: { customer: "c_88", amount: 400 } }])
  .respond((messages) => new AIMessage(messages.at(-1).text));

const gate = await openGate({ policy: "askfirst.yaml" });
const client = gate.agent("support-bot");
const middleware = [gateMiddleware(client)];
const support = createAgent({
  model,
  tools: [refund],
  middleware,
  checkpointer: new MemorySaver(),
});

const config = { configurable: { thread_id: randomUUID() } };
await support.invoke({ messages: [{ role: "user", content: "Refund my order." }] }, config);
const { pending } = await resume(client, support, config);
for (const { id } of pending) console.log(`askfirst approve ${id}`);

// With a durable checkpointer, the rest could run in another process.
const { input } = await resume(client, support, config, { wait: "10m" });
if (input) console.log((await support.invoke(input, config)).messages.at(-1).text);
await gate.close();
