import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test } from "vitest";
import { mcpGateway } from "../../src/adapters/mcp/index.ts";
import { definePolicy } from "../../src/index.ts";
import { attach, clients, connected, desk, inMemory, latch, TOKEN, textOf } from "./setup.ts";
import { shopPolicy } from "./shop.ts";

const { refund, look_up } = shopPolicy.tools;
const policy = () =>
  definePolicy({ ...shopPolicy, tools: { refund, look_up, eu__refund: refund } });
const large = { customer: "c_1", amount: 900 };

/** Each official client, behind the same four verbs. */
const eras = {
  async v1(proxy) {
    const client = await attach(proxy);
    const { tasks } = client.experimental;
    return {
      async start(name, args) {
        const stream = tasks.callToolStream({ name, arguments: args }, undefined, { task: {} });
        return (await stream.next()).value.task;
      },
      get: (id) => tasks.getTask(id),
      result: (id) => tasks.getTaskResult(id, CallToolResultSchema),
      cancel: (id) => tasks.cancelTask(id),
    };
  },
  async v2(proxy, join = (client) => attach(proxy, client)) {
    const tasks = new TasksClientExtension();
    await join(clients["v2 on 2026-07-28"]({ extensions: [tasks] }));
    return {
      start: async (name, args) => (await tasks.callTool({ name, arguments: args })).task,
      get: (id) => tasks.get(id),
      result: async (id) => Object(await tasks.waitFor(id, { pollIntervalMs: 10 })).result,
      cancel: (id) => tasks.cancel(id),
    };
  },
};

describe.each(Object.keys(eras))("with the %s client", (era) => {
  test.each(["refund", "eu__refund"])(
    "%s is a task that runs once, after approval",
    async (name) => {
      const { start, served, approve, firstPending } = await desk(policy());
      const servers = { servers: { eu: inMemory(served) } };
      const proxy = name === "refund" ? start({ wait: 45 }) : start(servers, mcpGateway);
      const [client, other] = [await eras[era](proxy), await eras[era](proxy)];
      const { taskId, status, statusMessage } = await client.start(name, large);
      const { id, url } = await firstPending();
      expect([status, (await client.get(taskId)).status]).toEqual(["working", "working"]);
      expect([statusMessage, served.calls]).toEqual([expect.stringContaining(url), []]);
      for (const verb of ["get", "result", "cancel"]) {
        await expect(other[verb](taskId)).rejects.toThrow("no such task");
      }
      await approve(id);
      const results = [await client.result(taskId), await client.result(taskId)];
      expect(results.map((each) => each.structuredContent.receipt)).toEqual(["r1", "r1"]);
      expect([(await client.get(taskId)).status, served.calls.length]).toEqual(["completed", 1]);
    },
  );

  test("cancelling withdraws the ask, and a rejection is told in words", async () => {
    const { start, served, approve, firstPending, person } = await desk(policy());
    const client = await eras[era](start());
    const { taskId } = await client.start("refund", large);
    const { id } = await firstPending();
    await client.cancel(taskId);
    expect((await client.get(taskId)).status).toBe("cancelled");
    await expect(approve(id)).rejects.toMatchObject({ code: "wrong_state" });

    const second = await client.start("refund", { ...large, customer: "c_2" });
    await person.reject((await firstPending()).id, { revision: 1, reason: "Not owed." });
    expect(textOf(await client.result(second.taskId))).toContain("Not owed.");
    expect(served.calls).toEqual([]);
  });

  test("cancelling does not break off a call that has started", async () => {
    const { start, served, approve, firstPending } = await desk(policy());
    const done = latch();
    served.during = () => done.opened;
    const client = await eras[era](start());
    const { taskId } = await client.start("refund", large);
    await approve((await firstPending()).id);
    await served.called();
    await client.cancel(taskId).catch(() => {});
    done.open();
    expect(textOf(await client.result(taskId))).toBe("r1");
  });
});

test("a v1 client is told which tools take tasks, and lists only its own", async () => {
  const proxy = (await desk(policy())).start();
  const [client, other] = [await attach(proxy), await attach(proxy)];
  const { tools } = await client.listTools();
  expect(tools.filter((tool) => tool.execution).map(({ name }) => name)).toEqual(["refund"]);
  const small = { name: "refund", arguments: { ...large, amount: 5 } };
  const seen = [];
  for await (const { type } of client.experimental.tasks.callToolStream(small)) seen.push(type);
  expect(seen).toEqual(["taskCreated", "taskStatus", "result"]);
  expect((await client.experimental.tasks.listTasks()).tasks).toHaveLength(1);
  expect((await other.experimental.tasks.listTasks()).tasks).toEqual([]);
});

test("over HTTP with no session, a task belongs to its conversation", async () => {
  const { start, approve, firstPending } = await desk(policy());
  const { url } = await start().listen({ token: TOKEN });
  const of = (conversation) => {
    const headers = { authorization: `Bearer ${TOKEN}`, "askfirst-conversation": conversation };
    const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    return eras.v2(undefined, (client) => connected(client, transport));
  };
  const [client, other] = [await of("one"), await of("two")];
  const { taskId } = await client.start("refund", large);
  await expect(other.get(taskId)).rejects.toThrow("no such task");
  await approve((await firstPending()).id);
  expect(textOf(await client.result(taskId))).toBe("r1");
});
