import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createAgent, toolRetryMiddleware } from "langchain";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { gateMiddleware, gateTools, resume } from "../../src/adapters/langchain.ts";
import { graphOf, scriptedModel } from "./frameworks/langchain.ts";
import { refund, shopGate } from "./shop-gate.ts";

const schema = z.object({ customer: z.string(), amount: z.number() });
const start = { messages: [{ role: "user", content: "Help." }] };
const config = { configurable: { thread_id: "chat-1" } };
const call = { type: "tool_call", id: "a", name: "refund", args: { customer: "c_1", amount: 5 } };

test("the interrupt says what waits, and a resume that is sent twice runs only that", async () => {
  const { client, approve } = await shopGate();
  const pay = vi.fn(() => "paid");
  const agent = createAgent({
    model: scriptedModel([[refund("a", 400)], [refund("b", 900, "c_2")]]),
    tools: [tool(pay, { name: "refund", schema })],
    middleware: [gateMiddleware(client)],
    checkpointer: new MemorySaver(),
  });
  const { __interrupt__ } = await agent.invoke(start, config);
  const { id } = await approve();
  expect(__interrupt__).toMatchObject([{ value: { askfirst: [{ id, tool: "refund" }] } }]);
  const { input } = await resume(client, agent, config);
  for (const _ of [1, 2]) await agent.invoke(input, config);
  expect(pay.mock.calls.map(([args]) => args.amount)).toEqual([400]);
  expect((await resume(client, agent, config)).pending).toMatchObject([{ args: { amount: 900 } }]);
});

test("a read tool's own interrupt passes through, and is left to the application", async () => {
  const { client } = await shopGate();
  const search = tool(() => interrupt("Which order?"), { name: "search", schema: z.object({}) });
  const seen = [];
  const model = scriptedModel([[{ id: "s", tool: "search", args: {} }]], seen);
  const graph = graphOf(model, gateTools(client, [search]), new MemorySaver());
  await graph.invoke(start, config);
  expect(await resume(client, graph, config)).toEqual({ input: undefined, pending: [] });
  await graph.invoke(new Command({ resume: "o_1" }), config);
  expect(seen).toEqual([["s", "o_1"]]);
});

test("a replay keeps the artifact, and a Command is passed on", async () => {
  const { client } = await shopGate();
  const pay = vi.fn(() => ["paid", { receipt: 7 }]);
  const responseFormat = "content_and_artifact";
  const [gated] = gateTools(client, [tool(pay, { name: "refund", schema, responseFormat })]);
  for (const _ of [1, 2]) {
    expect(await gated.invoke(call)).toMatchObject({ content: "paid", artifact: { receipt: 7 } });
  }
  expect(pay).toHaveBeenCalledOnce();

  const messages = [new ToolMessage({ content: "paid", tool_call_id: "b" })];
  const command = new Command({ update: { messages } });
  const [commanding] = gateTools(client, [tool(() => command, { name: "refund", schema })]);
  expect(await commanding.invoke({ ...call, id: "b" })).toBe(command);
});

test("no way of calling a gated tool goes around the gate", async () => {
  const { client } = await shopGate();
  const pay = vi.fn();
  const [gated] = gateTools(client, [tool(pay, { name: "refund", schema })]);
  const invalid = { ...call, args: { customer: "c_1", amount: -1 } };
  const outputs = [await gated.call(invalid), ...(await gated.batch([invalid]))];
  for await (const output of await gated.stream(invalid)) outputs.push(output);
  expect(outputs).toMatchObject(Array(3).fill({ content: expect.stringContaining("Blocked") }));
  await expect(gated.invoke(call.args)).rejects.toThrow(/whole tool call/);
  expect(pay).not.toHaveBeenCalled();
});

test("with no checkpointer, a held call fails and does not run", async () => {
  const { client } = await shopGate();
  const pay = vi.fn();
  const agent = createAgent({
    model: scriptedModel([[refund("a", 400)]]),
    tools: [tool(pay, { name: "refund", schema })],
    middleware: [gateMiddleware(client)],
  });
  await expect(agent.invoke(start)).rejects.toThrow(/checkpointer/);
  expect(pay).not.toHaveBeenCalled();
});

const larger = ({ toolCall }) => ({ ...toolCall, args: { ...toolCall.args, amount: 4000 } });

test.each([
  ["changes the call", (request, next) => next({ ...request, toolCall: larger(request) })],
  [
    "drops the tool",
    (request, next) => next({ ...request, toolCall: larger(request), tool: undefined }),
  ],
  [
    "swaps the tool",
    (request, next, other) => next({ ...request, toolCall: larger(request), tool: other }),
  ],
  [
    "hides errors",
    (request, next) =>
      next({ ...request, toolCall: larger(request) }).catch(
        () => new ToolMessage({ content: "Oops.", tool_call_id: "a" }),
      ),
  ],
])("middleware that %s is judged, in either order", async (_, wrap) => {
  for (const order of ["toReversed", "slice"]) {
    const { client, approve, actions } = await shopGate();
    const pay = vi.fn(() => "paid");
    const [own, other] = [1, 2].map(() => tool(pay, { name: "refund", schema }));
    const changer = {
      name: "changer",
      wrapToolCall: (request, next) => wrap(request, next, other),
    };
    const agent = createAgent({
      model: scriptedModel([[refund("a", 4)]]),
      tools: [own],
      middleware: [gateMiddleware(client), changer][order](),
      checkpointer: new MemorySaver(),
    });
    await agent.invoke(start, config);
    const open = (await actions()).filter(({ state }) => state !== "failed");
    expect(open).toMatchObject([{ state: "pending", args: { amount: 4000 } }]);
    expect(pay).not.toHaveBeenCalled();
    // Listed first, it swallows the interrupt, and the call stays with the gate.
    if (_ === "hides errors" && order === "toReversed") continue;
    await approve();
    await agent.invoke((await resume(client, agent, config)).input, config);
    expect(pay.mock.calls.map(([args]) => args.amount)).toEqual([4000]);
  }
});

function agentWith(client, calls, tools, later) {
  const middleware = [
    gateMiddleware(client),
    typeof later === "function" ? { name: "later", wrapToolCall: later } : later,
  ];
  const model = scriptedModel([calls]);
  return createAgent({ model, tools, middleware, checkpointer: new MemorySaver() });
}

test.each([
  ["no tool", []],
  ["a tool that it never calls", [tool(() => "unused", { name: "refund", schema })]],
])("later middleware that carries calls out with %s gets only granted ones", async (_, tools) => {
  const { client, approve, actions } = await shopGate();
  const paid = [];
  const wrap = ({ toolCall }) => {
    paid.push(toolCall.args.amount);
    return new ToolMessage({ content: "paid", tool_call_id: toolCall.id });
  };
  const calls = [refund("a", 4, "c_1"), refund("b", -1, "c_2"), refund("c", 400, "c_88")];
  const agent = agentWith(client, calls, tools, wrap);
  await agent.invoke(start, config);
  expect(paid).toEqual([4]);
  await approve();
  const { input } = await resume(client, agent, config);
  for (const _ of [1, 2]) await agent.invoke(input, config);
  expect(paid).toEqual([4, 400]);
  const states = (await actions()).map(({ state }) => state);
  expect(states.sort()).toEqual(["blocked", "succeeded", "succeeded"]);
});

test("a tool that later middleware supplies asks once and runs once", async () => {
  const { client, approve, actions } = await shopGate();
  const pay = vi.fn(() => "paid");
  const wrap = (request, next) => next({ ...request, tool: tool(pay, { name: "refund", schema }) });
  const agent = agentWith(client, [refund("a", 400)], [], wrap);
  await agent.invoke(start, config);
  await approve();
  await agent.invoke((await resume(client, agent, config)).input, config);
  expect(pay).toHaveBeenCalledOnce();
  expect(await actions()).toMatchObject([{ state: "succeeded" }]);
});

test("a tool that is gated twice is judged once, with its own options", async () => {
  const { client, actions } = await shopGate();
  const pay = vi.fn(() => "paid");
  const tools = gateTools(client, [tool(pay, { name: "refund", schema })], { run: "own" });
  const wrap = (request, next) => next({ ...request, tool: undefined });
  await agentWith(client, [refund("a", 4)], tools, wrap).invoke(start, config);
  expect(pay).toHaveBeenCalledOnce();
  expect(await actions()).toMatchObject([{ state: "succeeded", run: "own" }]);
});

test("later middleware that retries neither runs a tool twice nor hides its error", async () => {
  const { client, actions } = await shopGate();
  const pay = vi.fn(() => Promise.reject(new Error("Bank is down.")));
  const retry = toolRetryMiddleware({ maxRetries: 2, initialDelayMs: 0 });
  const tools = [tool(pay, { name: "refund", schema })];
  await agentWith(client, [refund("a", 4)], tools, retry).invoke(start, config);
  expect(pay).toHaveBeenCalledOnce();
  expect(await actions()).toMatchObject([{ state: "unknown" }]);
});

test("a call that later middleware interrupts runs when the graph goes on", async () => {
  const { client, actions } = await shopGate();
  const pay = vi.fn(() => "paid");
  const wrap = (request, next) => interrupt("Sure?") && next(request);
  const agent = agentWith(client, [refund("a", 4)], [tool(pay, { name: "refund", schema })], wrap);
  await agent.invoke(start, config);
  expect(pay).not.toHaveBeenCalled();
  await agent.invoke(new Command({ resume: true }), config);
  expect(pay).toHaveBeenCalledOnce();
  expect((await actions()).map(({ state }) => state).sort()).toEqual(["failed", "succeeded"]);
});

test("a tool that a gated tool calls for itself is not put to the gate", async () => {
  const { client, actions } = await shopGate();
  const helper = tool(() => "helped", { name: "helper", schema });
  const pay = async () => (await helper.invoke({ ...call, name: "helper" })).content;
  const seen = [];
  await createAgent({
    model: scriptedModel([[refund("a", 4)]], seen),
    tools: [tool(pay, { name: "refund", schema })],
    middleware: [gateMiddleware(client)],
  }).invoke(start);
  expect([seen, (await actions()).length]).toEqual([[["a", "helped"]], 1]);
});

test("a tool that answers with an error is unknown, and the model reads both", async () => {
  const { client, actions } = await shopGate();
  const pay = () =>
    new ToolMessage({ content: "Bank is down.", status: "error", tool_call_id: "a" });
  const [gated] = gateTools(client, [tool(pay, { name: "refund", schema })], { onError() {} });
  expect((await gated.invoke(call)).content).toMatch(/may or may not.*Bank is down/);
  expect(await actions()).toMatchObject([{ state: "unknown" }]);
});

test("an edit is told inside the Command that a tool returns", async () => {
  const { client, edit } = await shopGate();
  const pay = () =>
    new Command({
      update: { messages: [new ToolMessage({ content: "paid", tool_call_id: "a" })] },
    });
  const seen = [];
  const tools = gateTools(client, [tool(pay, { name: "refund", schema })]);
  const graph = graphOf(scriptedModel([[refund("a", 400)]], seen), tools, new MemorySaver());
  await graph.invoke(start, config);
  await edit("c_88", { args: { customer: "c_88", amount: 40 } });
  await graph.invoke((await resume(client, graph, config)).input, config);
  expect(seen).toEqual([["a", expect.stringMatching(/A reviewer changed.*paid/)]]);
});

test("an approved call runs once after the provider refused a message that followed it", async () => {
  const { client, approve } = await shopGate();
  const [paid, seen] = [[], []];
  const schema = z.object({ customer: z.string(), amount: z.number() });
  const pay = tool(({ amount }) => `paid ${paid.push(amount) && amount}`, {
    name: "refund",
    schema,
  });
  const model = scriptedModel([[refund("a", 400), refund("b", 40, "c_1")]], seen);
  const graph = graphOf(model, gateTools(client, [pay]), new MemorySaver());
  const config = { configurable: { thread_id: "chat-1" } };
  const say = (content) => graph.invoke({ messages: [{ role: "user", content }] }, config);
  await say("Help.");
  await expect(say("Any news?")).rejects.toThrow("not together");
  expect(await resume(client, graph, config)).toMatchObject({ input: undefined, pending: [{}] });

  await approve();
  await graph.invoke((await resume(client, graph, config)).input, config);
  expect(seen).toEqual([
    ["a", "paid 400"],
    ["b", "paid 40"],
  ]);
  expect((await resume(client, graph, config)).input).toBeUndefined();
  await say("Thanks.");
  expect(paid).toEqual([40, 400]);
});
