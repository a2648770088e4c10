import { Agent, RunState, run, tool, webSearchTool } from "@openai/agents";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { gateTools, resume } from "../../src/adapters/openai-agents.ts";
import { NoEffectError } from "../../src/client/index.ts";
import { definePolicy } from "../../src/index.ts";
import { converse, scriptedModel } from "./frameworks/openai-agents.ts";
import { shopPolicy } from "./frameworks/shop.ts";
import { refund, shopGate } from "./shop-gate.ts";

const parameters = z.object({ customer: z.string(), amount: z.number() });
const refundTool = (more) => tool({ name: "refund", description: "", parameters, ...more });

function agentWith(tools, calls, seen = []) {
  return new Agent({ name: "Support", model: scriptedModel([calls], seen), tools });
}

test("an undecided call stays interrupted when the run goes on under a looser policy", async () => {
  const { gate, client } = await shopGate();
  const execute = vi.fn();
  const agent = agentWith(gateTools(client, [refundTool({ execute })]), [refund("a", 400)]);
  const { state } = await run(agent, "Help.");
  await gate.applyPolicy(definePolicy(shopPolicy(1000)));
  const again = await run(agent, await RunState.fromString(agent, state.toString()));
  expect(again.interruptions).toHaveLength(1);
  expect(execute).not.toHaveBeenCalled();
});

test("a blanket approval in the saved state does not reach the next call", async () => {
  const { client, approve } = await shopGate();
  const execute = vi.fn(() => "paid");
  const model = scriptedModel([[refund("a", 400)], [refund("b", 400, "c_2")]]);
  const agent = new Agent({
    name: "S",
    model,
    tools: gateTools(client, [refundTool({ execute })]),
  });
  const { state, interruptions } = await run(agent, "Help.");
  await approve();
  state.approve(interruptions[0], { alwaysApprove: true });
  await run(agent, state);
  expect(execute.mock.calls.map(([args]) => args.customer)).toEqual(["c_88"]);
});

test("arguments that are not JSON, or that the tool refuses, run nothing", async () => {
  const { client, actions } = await shopGate();
  const effect = vi.fn();
  const script = [[{ id: "a", tool: "refund", args: "{" }], [refund("b", 40, "x")]];
  const { saved } = await converse({ client, script, effect });
  const { seen } = await converse({ client, script, effect, saved });
  expect(seen.map(([id]) => id)).toEqual(["a", "b"]);
  expect(await actions()).toMatchObject([{ state: "blocked" }]);
  expect(effect).not.toHaveBeenCalled();
});

test("with errorFunction null, the gate hears that a failure had no effect", async () => {
  const { client, actions } = await shopGate();
  const execute = () => Promise.reject(new NoEffectError("Card declined."));
  const seen = [];
  const tools = gateTools(client, [refundTool({ execute, errorFunction: null })]);
  await run(agentWith(tools, [refund("a", 40)], seen), "Help.");
  expect(seen).toEqual([["a", expect.stringContaining("Card declined.")]]);
  expect(await actions()).toMatchObject([{ state: "failed" }]);
});

test("a held call inside an agent that is used as a tool resumes", async () => {
  const { client, approve } = await shopGate();
  const execute = vi.fn(() => "paid");
  const inner = agentWith(gateTools(client, [refundTool({ execute })]), [refund("a", 400)]);
  const tools = [inner.asTool({ toolName: "search", toolDescription: "" })];
  expect(() => gateTools(client, tools)).toThrow(/is an agent/);
  const model = scriptedModel([[{ id: "o", tool: "search", args: { input: "Help." } }]]);
  const outer = new Agent({ name: "Desk", model, tools });
  const { state } = await run(outer, "Help.");
  await approve();
  const { input } = await resume(await RunState.fromString(outer, state.toString()));
  expect((await run(outer, input)).finalOutput).toBe("done");
  expect(execute).toHaveBeenCalledOnce();
});

test("a hosted tool, and a tool with an approval of its own, are refused", async () => {
  const { client } = await shopGate();
  expect(() => gateTools(client, [webSearchTool()])).toThrow(/not a function tool/);
  const tools = gateTools(client, [refundTool({ execute() {}, needsApproval: true })]);
  await expect(run(agentWith(tools, [refund("a", 40)]), "Help.")).rejects.toThrow(/needsApproval/);
});
