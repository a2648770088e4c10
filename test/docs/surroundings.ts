import { join } from "node:path";

const stored = (name) => join(import.meta.dirname, "../surface/stored/0.1.0", name);

const payments = `
import assert from "node:assert/strict";
type Refund = { customer: string; amount: number };
const paid: unknown[] = [];
const payments = {
  async refund(args: unknown, _options: { idempotencyKey: string }) {
    paid.push(args);
    process.emit("SIGTERM");
    return "refunded";
  },
};`;

/** The gate that the docs call https://gate.example, on loopback, with one approved refund. */
const served = `${payments}
import { openGate } from "askfirst";
import { coreOf } from "../dist/gate/gate.js";
import { startServer } from "../dist/server/start.js";
const gate = await openGate();
const server = await startServer(coreOf(gate));
const small = { customer: "c_88", amount: 20 };
const approved = await gate.agent("bot").propose({ tool: "issue_refund", args: small }, "call-1");
process.env.ASKFIRST_KEY = (await gate.admin().createKey({ name: "w", roles: ["executor"] })).key;`;
const paidOnce = "assert.deepEqual(paid, [small]); await server.close(); await gate.close();";

const client = 'declare const agent: import("askfirst").Client;';
const aiSdk = `
import { generateText, type LanguageModel, type ModelMessage, type Tool } from "ai";
declare const model: LanguageModel, messages: ModelMessage[], savedMessages: ModelMessage[];
declare const issue_refund: Tool<{ amount: number }, string>, search_docs: Tool<{ q: string }, string>;
declare const chatId: string;`;
const openAi = `
import { Agent, RunState, run, type tool } from "@openai/agents";
declare const refund: ReturnType<typeof tool>, search: ReturnType<typeof tool>, saved: string;`;
const langchain = `
import { createAgent, type DynamicStructuredTool } from "langchain";
declare const model: string, tools: DynamicStructuredTool[], thread_id: string;
declare const checkpointer: import("@langchain/langgraph").MemorySaver;`;
const needsModel = "it needs a model; test/adapters runs the same calls";

/**
 * What each snippet takes for granted, and what must hold after it, by a phrase that it has. A
 * snippet that is not here has to run as it stands, beside the policy that `init` writes.
 */
export const surroundings = {
  "payments.refund(args, { idempotencyKey }),\n);": {
    before: `${payments}
      import { scriptedReviewer } from "askfirst/testing";
      const toolCallId = "call-1";
      const desk = await openGate();
      await scriptedReviewer(desk, { roles: ["finance"], answer: "approve" });`,
    after: 'assert.equal(forTheModel, "refunded"); await gate.close(); await desk.close();',
  },
  "runExecutor({": { before: served, after: paidOnce },
  "await verifyGrant(": {
    before: served,
    after: `
      const { grant } = await gate.executor().claim(approved.id, { attempt: "first" });
      await refund(grant, small);
      await assert.rejects(refund(grant, small));
      ${paidOnce}`,
  },
  "await testGate(": { before: 'import assert from "node:assert/strict";' },
  "agent.fileAppeal(": {
    before: `
      import assert from "node:assert/strict";
      import { definePolicy } from "askfirst";
      import { testGate } from "askfirst/testing";
      const appeals = { approvers: "privacy", within: "15d" } as const;
      const tools = { refund: { class: "money", decision: "block" } } as const;
      const gate = await testGate({ policy: definePolicy({ version: 1, appeals, tools }) });
      const agent = gate.agent("bot");
      const action = await agent.propose({ tool: "refund" }, "call-1");`,
    after: 'assert.equal(state, "open"); assert.ok(explanation); await gate.close();',
  },
  "function facts(": {
    after: `
      import assert from "node:assert/strict";
      const upstream = { read: async (_tool, { id }) => ({ structuredContent: { owner: id } }) };
      const found = await facts({ tool: "issue_refund", args: { order: "A-1" } }, upstream);
      assert.deepEqual(found, { owner: "A-1" });`,
  },
  "node verify.mjs": { args: ["audit.jsonl", "checkpoints.txt", "jwks.json"].map(stored) },
  "INSERT INTO used_grants": {
    cannotRun: "it needs the reader's database",
    before: 'declare const pool: import("pg").Pool;',
    after: 'used satisfies import("askfirst/client").UsedGrants;',
  },
  "mcpProxy({": { cannotRun: "it needs the reader's MCP server" },
  '"askfirst/ai-sdk"': { cannotRun: needsModel, before: aiSdk },
  savedMessages: {
    cannotRun: needsModel,
    before: `${aiSdk}${client}
      import { gateTools, resume } from "askfirst/ai-sdk";
      const tools = gateTools(agent, { issue_refund, search_docs });`,
  },
  "Any news?": {
    cannotRun: needsModel,
    before: `${aiSdk}${client}
      import { gateTools, resume } from "askfirst/ai-sdk";
      const tools = gateTools(agent, { issue_refund, search_docs });`,
  },
  '"askfirst/openai-agents"': { cannotRun: needsModel, before: openAi },
  "RunState.fromString": {
    cannotRun: needsModel,
    before: `${openAi}
      import { resume } from "askfirst/openai-agents";
      declare const support: Agent;`,
  },
  '"askfirst/langchain"': { cannotRun: needsModel, before: langchain },
  "graph.invoke(": {
    cannotRun: needsModel,
    before: `${langchain}${client}
      import { gateMiddleware, resume } from "askfirst/langchain";
      const graph = createAgent({ model, tools, checkpointer, middleware: [gateMiddleware(agent)] });`,
  },
  '"askfirst/claude-agent"': {
    cannotRun: needsModel,
    before: 'import { query } from "@anthropic-ai/claude-agent-sdk"; declare const prompt: string;',
  },
};
