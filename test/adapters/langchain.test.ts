import { ToolMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createAgent } from "langchain";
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
