import { query } from "@anthropic-ai/claude-agent-sdk";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { Agent, RunState, run, tool } from "@openai/agents";
import { createAgent, tool as langchainTool } from "langchain";
import { z } from "zod";
import { gateHooks } from "../../../src/adapters/claude-agent.ts";
import * as langchain from "../../../src/adapters/langchain.ts";
import * as openai from "../../../src/adapters/openai-agents.ts";
import type { Client } from "../../../src/client/index.ts";

declare const client: Client;
const schema = z.object({ amount: z.number() });

const refund = tool({ description: "", parameters: schema, execute: ({ amount }) => amount });
const search = tool({
  description: "",
  parameters: z.object({ q: z.string() }),
  execute: () => "",
});
const support = new Agent({
  name: "Support",
  tools: openai.gateTools(client, [refund, search], {
    run: ({ context }: { context: { chat: string } }) => context.chat,
  }),
});
const state = await openai.resume(await RunState.fromString(support, ""));
if (state.input) await run(support, state.input);

const pay = langchainTool(({ amount }) => amount, { name: "pay", schema });
const agent = createAgent({
  model: "",
  tools: [pay],
  middleware: [langchain.gateMiddleware(client)],
});
const graph = new StateGraph(MessagesAnnotation)
  .addNode("tools", new ToolNode(langchain.gateTools(client, [pay]) satisfies (typeof pay)[]))
  .compile();
await langchain.resume(client, graph, {});
const { input } = await langchain.resume(client, agent, {});
if (input) await Promise.all([agent.invoke(input), graph.invoke(input)]);

query({ prompt: "", options: { hooks: gateHooks(client) } });
