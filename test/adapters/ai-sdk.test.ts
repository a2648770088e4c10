import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as v6 from "ai";
import * as v7 from "ai-7";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { gateTools, isNotice, resume } from "../../src/adapters/ai-sdk.ts";
import { NoEffectError } from "../../src/client/index.ts";
import { root } from "./built.ts";
import { scriptedModel } from "./frameworks/ai-sdk.ts";
import { refund, scratchFolder, served, shopGate } from "./shop-gate.ts";

globalThis.AI_SDK_LOG_WARNINGS = false;
const inputSchema = z.object({ customer: z.string(), amount: z.number() });
const user = [{ role: "user", content: "Help." }];

describe.each([
  ["6", v6],
  ["7", v7],
])("AI SDK %s", (version, sdk) => {
  async function turn(tools, calls, messages = user, more = {}) {
    const seen = [];
    const model = scriptedModel([calls], seen);
    const result = await sdk.generateText({
      model,
      tools,
      messages,
      stopWhen: sdk.stepCountIs(3),
      ...more,
    });
    return {
      result,
      seen,
      messages: [...messages, ...(result.responseMessages ?? result.response.messages)],
    };
  }

  test("a history whose approved arguments were changed asks again", async () => {
    const { client, approve, actions } = await shopGate();
    const execute = vi.fn();
    const tools = gateTools(client, { refund: { inputSchema, execute } });
    const { messages } = await turn(tools, [refund("a", 400)]);
    await approve();
    const { input } = await resume(tools, messages);
    await turn(
      tools,
      [],
      JSON.parse(JSON.stringify(input).replaceAll('"amount":400', '"amount":4000')),
    );
    expect(execute).not.toHaveBeenCalled();
    expect(await actions()).toMatchObject([{ state: "approved" }, { state: "pending" }]);
  });

  test("an ungated tool's approval is left to the application", async () => {
    const { client, approve } = await shopGate();
    const [execute, own] = [vi.fn(() => "paid"), vi.fn(() => "noted")];
    const gated = gateTools(client, { refund: { inputSchema, execute } });
    const tools = { ...gated, note: { inputSchema, needsApproval: true, execute: own } };
    const { messages } = await turn(tools, [refund("a", 400), { ...refund("b", 1), tool: "note" }]);
    await approve();
    expect(await resume(tools, messages)).toEqual({ input: undefined, pending: [] });

    const { approvalId } = messages[1].content.findLast((part) => part.approvalId);
    const content = [{ type: "tool-approval-response", approvalId, approved: true }];
    const { input } = await resume(tools, [...messages, { role: "tool", content }]);
    const end = await turn(tools, [], input);
    expect(end.seen.map(([id]) => id).sort()).toEqual(["a", "b"]);
    expect([execute.mock.calls.length, own.mock.calls.length]).toEqual([1, 1]);
    expect((await resume(tools, end.messages)).input).toBeUndefined();
  });

  test("a tool that streams keeps its preliminary outputs, and is gated", async () => {
    const { client, actions } = await shopGate();
    async function* execute() {
      yield "starting";
      yield "paid";
    }
    const tools = gateTools(client, { refund: { inputSchema, execute } });
    const model = scriptedModel([[refund("a", 40), refund("b", -1)]]);
    const outputs = { a: [], b: [] };
    for await (const part of sdk.streamText({ model, tools, messages: user }).fullStream) {
      if (part.type === "tool-result") outputs[part.toolCallId].push(part.output);
    }
    expect(outputs.a).toEqual(["starting", "paid", "paid"]);
    expect(outputs.b.every(isNotice) && outputs.b.at(-1)).toMatchObject({ askfirst: "blocked" });
    expect((await actions()).map(({ state }) => state).sort()).toEqual(["blocked", "succeeded"]);
  });

  test("toModelOutput gets only the tool's own results, also after an edit", async () => {
    const { client, edit } = await shopGate();
    const execute = () => ({ shown: "paid", card: "4242" });
    const toModelOutput = ({ output }) => ({ type: "text", value: output.shown.toUpperCase() });
    const tools = gateTools(client, { refund: { inputSchema, execute, toModelOutput } });
    const { messages } = await turn(tools, [refund("a", 400), refund("b", -1)]);
    await edit("c_88", { args: { customer: "c_88", amount: 300 } });
    const { seen } = await turn(tools, [], (await resume(tools, messages)).input);
    expect(Object.fromEntries(seen)).toEqual({
      a: expect.stringMatching(/reviewer changed.*PAID/),
      b: expect.stringContaining("Blocked"),
    });
    expect(JSON.stringify(seen)).not.toContain("4242");
  });

  test("a parsed input reaches the tool as it is, and a failure with no effect is told", async () => {
    const { client, actions } = await shopGate();
    const execute = vi.fn(() => Promise.reject(new NoEffectError("The index is down.")));
    const dated = z.object({ since: z.iso.date().transform((day) => new Date(day)) });
    const tools = gateTools(client, { search: { inputSchema: dated, execute } });
    const { seen } = await turn(tools, [
      { id: "a", tool: "search", args: { since: "2026-01-31" } },
    ]);
    expect(execute.mock.calls[0][0].since).toEqual(new Date("2026-01-31"));
    expect(seen).toEqual([["a", expect.stringContaining("The index is down.")]]);
    expect(await actions()).toMatchObject([{ state: "failed" }]);
  });

  test("an allowed call whose run is aborted before it starts is withdrawn", async () => {
    const { client, actions } = await shopGate();
    const execute = vi.fn();
    const tools = gateTools(client, { refund: { inputSchema, execute } });
    const [{ args }, execution] = [refund("a", 40), { toolCallId: "a", messages: user }];
    await tools.refund.needsApproval(args, execution);
    const aborted = tools.refund.execute(args, { ...execution, abortSignal: AbortSignal.abort() });
    await expect(aborted).rejects.toThrow(/abort/);
    expect(await actions()).toMatchObject([{ state: "cancelled" }]);
    expect(execute).not.toHaveBeenCalled();
  });

  test.runIf(version === "7")("a toolApproval that says yes runs nothing", async () => {
    const { client } = await shopGate();
    const execute = vi.fn();
    const tools = gateTools(client, { refund: { inputSchema, execute } });
    const { seen } = await turn(tools, [refund("a", 400)], user, {
      toolApproval: () => "approved",
    });
    expect(seen).toEqual([["a", expect.stringContaining("Not run yet")]]);
    expect(execute).not.toHaveBeenCalled();
  });
});

test("a tool that cannot be gated is refused at once", async () => {
  const { client } = await shopGate();
  expect(() => gateTools(client, { ask: { inputSchema } })).toThrow(/"ask" has no execute/);
  const own = { inputSchema, execute() {}, needsApproval: true };
  expect(() => gateTools(client, { own })).toThrow(/"own" has needsApproval/);
});

test("paths are resolved where the agent runs, and not where the gate does", async () => {
  const [inside, here] = [scratchFolder(), scratchFolder()];
  const rules = [{ if: { "args.path": { under: inside } }, then: "block" }];
  const { gate } = await shopGate({
    version: 1,
    tools: { cat: { class: "read", args: { path: "path" }, rules } },
  });
  const { client } = await served(gate);
  symlinkSync(inside, join(here, "link"));
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(here);
  const { cat } = gateTools(client, { cat: { inputSchema, execute: () => "read" } });
  const output = await cat.execute({ path: "link/a" }, { toolCallId: "a", messages: [] });
  cwd.mockRestore();
  expect(output).toMatchObject({ askfirst: "blocked" });
});

test("installing askfirst pulls in no framework", () => {
  const read = (file) => JSON.parse(readFileSync(join(root, file), "utf8"));
  const { peerDependenciesMeta } = read("package.json");
  const { packages } = read("package-lock.json");
  const names = ["ai", "@openai/agents", "langchain", "@langchain/core", "@langchain/langgraph"];
  for (const name of [...names, "@anthropic-ai/claude-agent-sdk"]) {
    expect(peerDependenciesMeta[name], name).toEqual({ optional: true });
    expect(packages[`node_modules/${name}`].dev, name).toBe(true);
  }
});
