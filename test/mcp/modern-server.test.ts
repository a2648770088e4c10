import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import {
  about,
  attach,
  call,
  clients,
  connected,
  desk,
  eventually,
  refund,
  status,
  TOKEN,
  textOf,
} from "./setup.ts";

const said = (text) => ({ content: [{ type: "text", text, annotations: { priority: 1 } }] });
const requestedSchema = { type: "object", properties: { card: { type: "string" } } };
const asking = () =>
  inputRequired({
    inputRequests: { card: inputRequired.elicit({ message: "Which card?", requestedSchema }) },
    requestState: "state-1",
  });
const cardIn = ({ mcpReq }) =>
  mcpReq.requestState() === "state-1" && mcpReq.inputResponses.card.content.card;

/** A server that speaks only 2026-07-28, over HTTP. */
async function modern(register) {
  const make = () => {
    const server = new McpServer({ name: "new", version: "1" });
    register(server);
    return server;
  };
  const { fetch } = createMcpHandler(make, { legacy: "reject" });
  // As a server in Python writes it.
  const withFloats = async (request) => {
    const response = await fetch(request);
    if (!response.headers.get("content-type")?.includes("json")) return response;
    const text = (await response.text()).replace(/"(priority|ttlMs)":\d+/g, "$&.0");
    return new Response(text, response);
  };
  const http = createServer(getRequestListener(withFloats, { overrideGlobalObjects: false }));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return { url: `http://127.0.0.1:${http.address().port}/mcp` };
}

test.each(["c_88", " São Paulo", "=?base64?YQ==?="])(
  "an argument %j is repeated in its header, as edited",
  async (customer) => {
    const inputSchema = z.object({
      customer: z.string().meta({ "x-mcp-header": "Customer" }),
      amount: z.int().meta({ "x-mcp-header": "Amount" }),
    });
    const upstream = await modern((server) =>
      server.registerTool("refund", { inputSchema }, ({ amount }) => said(`paid ${amount}`)),
    );
    const { start, person } = await desk();
    const client = await attach(start({ upstream }));
    const { id } = about(await refund(client, 400, customer));
    await person.edit(id, { revision: 1, args: { customer, amount: 40 } });
    const result = await status(client, id);
    expect([about(result).state, textOf(result)]).toEqual([
      "succeeded",
      expect.stringContaining("paid 40"),
    ]);
  },
);

async function askingShop() {
  const [paid, asked] = [[], []];
  const inputSchema = z.object({ customer: z.string(), amount: z.number() });
  const upstream = await modern((server) => {
    server.registerTool("refund", { inputSchema }, ({ amount }, context) => {
      if (!cardIn(context)) return asked.push(amount) && asking();
      paid.push(amount);
      return said(`paid to ${cardIn(context)}`);
    });
    server.registerTool("look_up", {}, (context) => (cardIn(context) ? said("found") : asking()));
    server.registerResource("r", "shop:card", {}, (_, context) =>
      cardIn(context) ? { contents: [{ uri: "shop:card", text: cardIn(context) }] } : asking(),
    );
  });
  const parts = await desk();
  return { ...parts, paid, asked, proxy: parts.start({ upstream }) };
}

function answering(kind, answer = () => ({ action: "accept", content: { card: "visa" } })) {
  const client = clients[kind]({ capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler(kind === "v1" ? ElicitRequestSchema : "elicitation/create", answer);
  return client;
}

test.each(Object.keys(clients))(
  "a tool that needs input gets it from %s, and runs once",
  async (kind) => {
    const { proxy, paid, asked, approve, actions } = await askingShop();
    const client = await attach(proxy, answering(kind));
    expect(textOf(await call(client, "look_up"))).toBe("found");
    expect(textOf(await refund(client, 5))).toBe("paid to visa");
    expect((await client.readResource({ uri: "shop:card" })).contents[0].text).toBe("visa");

    await approve(about(await refund(client, 400)).id);
    expect(textOf(await refund(client, 400))).toBe("paid to visa");

    // The proxy starts this one by itself, and the question waits for the client.
    const { id } = await approve(about(await refund(client, 500)).id);
    await eventually(() => asked.includes(500));
    expect(textOf(await status(client, id))).toBe("paid to visa");
    expect(paid).toEqual([5, 400, 500]);
    expect((await actions()).map(({ state }) => state)).toEqual(Array(5).fill("succeeded"));
  },
);

test.each([
  ["cannot be asked", () => clients.v1()],
  ["fails to answer", () => answering("v1", () => Promise.reject(new Error("No screen.")))],
])("with a client that %s, the call has failed and is not in doubt", async (_, make) => {
  const { proxy, paid, actions } = await askingShop();
  await refund(await attach(proxy, make()), 5).catch(() => {});
  expect([await actions(), paid]).toMatchObject([[{ state: "failed" }], []]);
});

test.each(["v2", "v2 on 2026-07-28"])("questions reach %s over HTTP too", async (kind) => {
  const { proxy, approve } = await askingShop();
  const { url } = await proxy.listen({ token: TOKEN });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit });
  const client = await connected(answering(kind), transport);
  expect(textOf(await call(client, "look_up"))).toBe("found");
  await approve(about(await refund(client, 400)).id);
  expect(textOf(await refund(client, 400))).toBe("paid to visa");
});

test("a task passes its tool's question to a client of either era", async () => {
  const { proxy, paid, approve, firstPending } = await askingShop();
  const refundOf = (amount) => ({ name: "refund", arguments: { customer: "c_1", amount } });
  const { tasks: old } = (await attach(proxy, answering("v1"))).experimental;
  let last: unknown;
  for await (const message of old.callToolStream(refundOf(400), undefined, { task: {} })) {
    if (message.type === "taskCreated") await approve((await firstPending()).id);
    last = message.result;
  }
  expect(textOf(last)).toBe("paid to visa");

  const tasks = new TasksClientExtension();
  const capabilities = { elicitation: { form: {} } };
  await attach(proxy, clients["v2 on 2026-07-28"]({ capabilities, extensions: [tasks] }));
  const { taskId } = Object(await tasks.callTool(refundOf(500))).task;
  await approve((await firstPending()).id);
  const [key] = Object.keys(Object(await tasks.get(taskId)).inputRequests);
  await tasks.update(taskId, { [key]: { action: "accept", content: { card: "visa" } } });
  expect(textOf(Object(await tasks.waitFor(taskId)).result)).toBe("paid to visa");
  expect(paid).toEqual([400, 500]);
});
