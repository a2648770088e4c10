import { Agent, RunContext, RunState, run, tool, webSearchTool } from "@openai/agents";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { gateTools, historyOf, resume } from "../../src/adapters/openai-agents.ts";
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
  expect(await actions()).toEqual([]);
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

const verdict = (type) => ({ behavior: { type, message: "Not this customer." } });

test.each([
  ["rejectContent", 40],
  ["rejectContent", 400],
  ["throwException", 40],
])("a call that a guardrail stops (%s, %d) never reaches the gate", async (type, amount) => {
  const { client, actions } = await shopGate();
  const [execute, check, seen] = [vi.fn(), vi.fn(async () => verdict(type)), []];
  const own = refundTool({ execute, inputGuardrails: [{ name: "vip", run: check }] });
  const ran = run(agentWith(gateTools(client, [own]), [refund("a", amount)], seen), "Help.");
  if (type === "throwException") await expect(ran).rejects.toThrow(/guardrail triggered/);
  else expect(await ran.then(() => seen)).toEqual([["a", "Not this customer."]]);
  expect([await actions(), execute.mock.calls, check.mock.calls.length]).toEqual([[], [], 1]);
});

test.each([
  ["has changed its mind", "approve", "cancelled"],
  ["stops the reviewer's arguments", "edit", "failed"],
])("a guardrail that %s ends the approved action", async (_, verb, state) => {
  const desk = await shopGate();
  let banned = 0;
  const check = async ({ toolCall }) =>
    verdict(JSON.parse(toolCall.arguments).amount === banned ? "rejectContent" : "allow");
  const execute = vi.fn();
  const own = refundTool({ execute, inputGuardrails: [{ name: "vip", run: check }] });
  const agent = agentWith(gateTools(desk.client, [own]), [refund("a", 400)]);
  const paused = await run(agent, "Help.");
  banned = verb === "edit" ? 40 : 400;
  await desk[verb]("c_88", verb === "edit" ? { args: { customer: "c_88", amount: 40 } } : {});
  await run(agent, (await resume(await RunState.fromString(agent, paused.state.toString()))).input);
  expect(await desk.actions()).toMatchObject([{ state }]);
  expect(execute).not.toHaveBeenCalled();
});

test("an output guardrail hides neither a refusal nor that a call has run", async () => {
  const { client } = await shopGate();
  const outputGuardrails = [{ name: "all", run: async () => verdict("rejectContent") }];
  const tools = gateTools(client, [refundTool({ execute: () => "paid", outputGuardrails })]);
  const seen = [];
  await run(agentWith(tools, [refund("a", 40), refund("b", -1)], seen), "Help.");
  expect(seen).toEqual([
    ["a", "Not this customer.\nThe call has run. Do not send it again."],
    ["b", expect.stringContaining("Blocked")],
  ]);
});

test.each([
  ["its own", new Error("sk_live_1"), "unknown", "may or may not"],
  ["its own", new NoEffectError("Card declined."), "failed", "Card declined."],
  ["the default", new NoEffectError("Card declined."), "failed", "Card declined."],
])("with %s errorFunction, %s gives the true state", async (which, error, state, told) => {
  const { client, actions } = await shopGate();
  const errorFunction = which === "its own" ? () => "Oops. Try again." : undefined;
  const own = refundTool({ execute: () => Promise.reject(error), errorFunction });
  const seen = [];
  const tools = gateTools(client, [own], { onError() {} });
  await run(agentWith(tools, [refund("a", 40)], seen), "Help.");
  expect(await actions()).toMatchObject([{ state }]);
  expect(seen[0][1]).toContain(told);
  expect(seen[0][1]).not.toMatch(/sk_live_1|Oops/);
});

test("an error that the tool catches itself is no failure", async () => {
  const { client, actions } = await shopGate();
  const execute = () => Promise.reject(new NoEffectError("First card.")).catch(() => "paid");
  await run(agentWith(gateTools(client, [refundTool({ execute })]), [refund("a", 40)]), "Help.");
  expect(await actions()).toMatchObject([{ state: "succeeded" }]);
});

test.each(["error_as_result", "raise_exception"])(
  "a time-out (%s) is unknown, until the tool does end",
  async (timeoutBehavior) => {
    const { client, actions } = await shopGate();
    let finish: (result: string) => void;
    const execute = () =>
      new Promise((resolve) => {
        finish = resolve;
      });
    const own = refundTool({ execute, timeoutMs: 10, timeoutBehavior });
    const seen = [];
    const tools = gateTools(client, [own], { onError() {} });
    const ran = run(agentWith(tools, [refund("a", 40)], seen), "Help.");
    if (timeoutBehavior === "raise_exception") await expect(ran).rejects.toThrow(/timed out/);
    else expect(await ran.then(() => seen[0][1])).toContain("may or may not have taken effect");
    expect(await actions()).toMatchObject([{ state: "unknown" }]);
    finish("paid");
    await vi.waitFor(
      async () => expect(await actions()).toMatchObject([{ state: "succeeded" }]),
      60_000,
    );
  },
);

test("a wrapper that changes the arguments behind the gate runs nothing", async () => {
  const { client, actions } = await shopGate();
  const execute = vi.fn();
  const own = refundTool({ execute });
  const invoke = (context, text, details) =>
    own.invoke(context, text.replace("4", "4000"), details);
  await run(agentWith(gateTools(client, [{ ...own, invoke }]), [refund("a", 4)]), "Help.");
  expect(await actions()).toMatchObject([{ state: "failed" }]);
  expect(execute).not.toHaveBeenCalled();
});

test.each([
  ["its own", () => undefined],
  ["a shared", () => new RunContext()],
])("a new run that repeats a numbered call runs it, in %s context", async (_, make) => {
  const { client } = await shopGate();
  const execute = vi.fn(() => "paid");
  const agent = agentWith(gateTools(client, [refundTool({ execute })], { run: "chat" }), []);
  const context = make();
  for (const _ of [1, 2]) {
    agent.model = scriptedModel([[refund("call_0", 20)]]);
    await run(agent, "Again.", { context });
  }
  expect(execute).toHaveBeenCalledTimes(2);
});

test("the chat goes on from a paused run's history, and its state still runs the call once", async () => {
  const { client, approve } = await shopGate();
  const execute = vi.fn(() => "paid");
  const agent = agentWith(gateTools(client, [refundTool({ execute })]), [refund("a", 400)]);
  const paused = await run(agent, "Help.");
  const saved = paused.state.toString();
  const history = [...(await historyOf(paused.state)), { role: "user", content: "Any news?" }];
  const seen = [];
  agent.model = scriptedModel([[refund("a", 400)]], seen);
  expect((await run(agent, history)).finalOutput).toBe("done");
  expect(seen).toEqual([["a", expect.stringContaining("Not run yet")]]);
  await approve();
  for (const _ of [1, 2]) {
    agent.model = scriptedModel([[refund("a", 400)]], seen);
    await run(agent, (await resume(await RunState.fromString(agent, saved))).input);
    expect(seen).toEqual([["a", "paid"]]);
  }
  expect(execute).toHaveBeenCalledOnce();
});
