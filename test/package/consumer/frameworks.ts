// A user's program, with every optional peer installed.
import assert from "node:assert/strict";
import type { Options } from "@anthropic-ai/claude-agent-sdk";
import { Agent, tool as openAiTool } from "@openai/agents";
import { tool as aiTool, type ToolSet } from "ai";
import { definePolicy } from "askfirst";
import * as aiSdk from "askfirst/ai-sdk";
import { gateHooks } from "askfirst/claude-agent";
import * as langchain from "askfirst/langchain";
import * as openAiAgents from "askfirst/openai-agents";
import { testGate } from "askfirst/testing";
import { tool as langchainTool } from "langchain";
import { z } from "zod";

const policy = definePolicy({ version: 1, tools: { search: { class: "read" } } });
const gate = await testGate({ policy });
const client = gate.agent("bot");
const schema = z.object({ query: z.string() });
const execute = async ({ query }: { query: string }) => `found ${query}`;
const about = { name: "search", description: "Searches." };

const tools: ToolSet = aiSdk.gateTools(client, {
  search: aiTool({ inputSchema: schema, execute }),
});
assert.deepEqual(Object.keys(tools), ["search"]);

const search = openAiTool({ ...about, parameters: schema, execute });
const agent = new Agent({ name: "Support", tools: openAiAgents.gateTools(client, [search]) });
assert.equal(agent.tools[0]?.name, "search");

const [gated] = langchain.gateTools(client, [langchainTool(execute, { ...about, schema })]);
await gated?.invoke({ type: "tool_call", id: "call-1", name: "search", args: { query: "a" } });
assert.equal((await client.list()).items[0]?.state, "succeeded");

const options: Options = { hooks: gateHooks(client) };
assert.ok(options.hooks?.PreToolUse);
await gate.close();
