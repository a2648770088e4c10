import {
  CreateMessageRequestSchema,
  ListRootsRequestSchema,
  ResourceUpdatedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { about, attach, call, clients, desk, inRepository, latch, textOf } from "./setup.ts";

const everything = inRepository(
  "node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);
const upstream = { command: process.execPath, args: [everything, "stdio"] };
const reads = [
  "echo",
  "get-tiny-image",
  "get-roots-list",
  "trigger-sampling-request",
  "trigger-long-running-operation",
  "toggle-subscriber-updates",
  "simulate-research-query",
];
const policy = definePolicy({
  version: 1,
  tools: Object.fromEntries(reads.map((name) => [name, { class: "read" }])),
});

test("passes prompts, resources, completions and images through in both eras", async () => {
  const proxy = (await desk(policy)).start({ upstream });
  for (const make of Object.values(clients)) {
    const client = await attach(proxy, make());
    expect((await client.listPrompts()).prompts.length).toBeGreaterThan(0);
    const prompt = await client.getPrompt({ name: "args-prompt", arguments: { city: "Recife" } });
    expect(prompt.messages[0].content.text).toContain("Recife");
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents[0].uri).toBe(uri);
    const ref = { type: "ref/prompt", name: "completable-prompt" };
    const { completion } = await client.complete({
      ref,
      argument: { name: "department", value: "E" },
    });
    expect(completion.values).toEqual(["Engineering"]);
    const image = await call(client, "get-tiny-image");
    expect(image.content.map(({ type }) => type)).toContain("image");
    await expect(client.getPrompt({ name: "none" })).rejects.toMatchObject({ code: -32602 });
  }
});

test("passes the server's own requests, progress and notifications to the client", async () => {
  const able = clients.v1({ capabilities: { sampling: {}, roots: {} } });
  const content = { type: "text", text: "from the model" };
  able.setRequestHandler(CreateMessageRequestSchema, () => ({
    role: "assistant",
    model: "m",
    content,
  }));
  able.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: "file:///project" }] }));
  const updated = latch();
  able.setNotificationHandler(ResourceUpdatedNotificationSchema, updated.open);
  const client = await attach((await desk(policy)).start({ upstream }), able);

  const sampled = await call(client, "trigger-sampling-request", { prompt: "hi" });
  expect(textOf(sampled)).toContain("from the model");
  expect(textOf(await call(client, "get-roots-list"))).toContain("file:///project");

  const steps = [];
  const long = { name: "trigger-long-running-operation", arguments: { duration: 0.3, steps: 3 } };
  await client.callTool(long, undefined, { onprogress: (step) => steps.push(step) });
  expect(steps[0]).toMatchObject({ progress: 1, total: 3 });

  const [{ uri }] = (await client.listResources()).resources;
  await client.subscribeResource({ uri });
  await call(client, "toggle-subscriber-updates");
  expect((await updated.opened).params.uri).toBe(uri);
  await call(client, "toggle-subscriber-updates");
});

test("answers directly for a tool that needs a task", async () => {
  const client = await attach((await desk(policy)).start({ upstream }));
  expect(JSON.stringify(await client.listTools())).not.toContain("taskSupport");
  const report = await call(client, "simulate-research-query", { topic: "owls" });
  expect([about(report).state, textOf(report)]).toEqual([
    "succeeded",
    expect.stringContaining("Research Report: owls"),
  ]);
});
