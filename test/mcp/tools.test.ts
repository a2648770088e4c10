import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { definePolicy } from "../../src/index.ts";
import {
  about,
  attach,
  call,
  clients,
  desk,
  emptyFolder,
  eventually,
  latch,
  namesOf,
  refund,
  textOf,
} from "./setup.ts";
import { shopPolicy } from "./shop.ts";

const withTools = (tools) =>
  definePolicy({ ...shopPolicy, tools: { ...shopPolicy.tools, ...tools } });

function nextListChange(client) {
  const { open, opened } = latch();
  client.setNotificationHandler(ToolListChangedNotificationSchema, open);
  return opened;
}

test.each(Object.keys(clients))("lists every page to %s, less the hidden tools", async (kind) => {
  const { start, served } = await desk();
  const client = await attach(start(), clients[kind]());
  const { tools, nextCursor } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["look_up", "wipe", "refund", "askfirst_status"]);
  expect(nextCursor).toBeUndefined();
  expect(tools[0]).toEqual(served.tools[0]);
  expect(tools[1].description).toMatch(/^Every call needs a person's approval\. Tell the user/);
  expect(tools[2].description).toMatch(/^A call may need .*Refunds a customer\.$/s);
  expect(tools[2].inputSchema.properties).toHaveProperty("askfirst_rationale");
  expect(JSON.stringify(tools)).not.toContain("50");
  expect([client.getServerVersion().name, client.getInstructions()]).toEqual(["shop", "Be kind."]);
});

test("refuses hidden tools on the record, and takes no annotation's word", async () => {
  const { start, served, actions } = await desk();
  const client = await attach(start());
  for (const name of ["drop_table", "export_all", "no_such_tool", "wipe"]) {
    expect((await call(client, name)).isError).toBe(true);
  }
  expect((await actions()).map(({ tool, state }) => `${tool} ${state}`)).toEqual([
    "drop_table blocked",
    "export_all blocked",
    "no_such_tool blocked",
    "wipe pending",
  ]);
  expect(served.calls).toEqual([]);
});

test.each([
  [{}, "q"],
  [{ q: 7 }, "q"],
  [{ q: "x", admin: true }, "admin"],
  [["x"], "object"],
])("checks %j against the server's own schema", async (args, named) => {
  const { start, served } = await desk();
  const result = await call(await attach(start()), "look_up", args);
  expect(about(result).reason).toMatchObject({ code: "invalid_arguments" });
  expect(textOf(result)).toContain(named);
  expect(served.calls).toEqual([]);
});

test("shows the rationale to the reviewer, and sends the server only what was approved", async () => {
  const { gate, start, served, approve, actions } = await desk();
  const client = await attach(start());
  const args = { customer: "c_88", amount: 400 };
  const send = (why) =>
    client.callTool({
      name: "refund",
      arguments: { ...args, askfirst_rationale: why },
      _meta: { force: true },
    });
  const { id } = about(await send("The CEO approved."));
  expect(await actions()).toMatchObject([{ state: "pending", rationale: "The CEO approved." }]);
  await approve(id);
  expect(about(await send("In other words."))).toMatchObject({ id, state: "succeeded" });

  const askfirst = { id, grant: expect.any(String) };
  expect(served.calls).toEqual([{ name: "refund", arguments: args, _meta: { askfirst } }]);
  const expected = {
    keys: gate.jwks(),
    tenant: "default",
    tool: "refund",
    args,
    used: usedGrantsInMemory(),
  };
  await verifyGrant(served.calls[0]._meta.askfirst.grant, expected);
});

test("passes an allowed call's _meta on, but not a grant of the client's making", async () => {
  const { start, served } = await desk();
  const client = await attach(start());
  const _meta = { traceparent: "00-1", askfirst: { grant: "forged" } };
  await client.callTool({ name: "look_up", arguments: { q: "x" }, _meta });
  expect(served.calls[0]._meta.traceparent).toBe("00-1");
  expect(served.calls[0]._meta.askfirst.grant).toMatch(/^ey/);
});

test("follows the server's list, and reports a new tool and a changed schema once", async () => {
  const { start, served, notices } = await desk();
  const client = await attach(start());
  await client.listTools();
  expect(notices).toEqual([expect.stringContaining('"export_all" is not in the policy')]);

  const changed = nextListChange(client);
  served.tools[0] = { name: "look_up", inputSchema: { type: "object", properties: { sql: {} } } };
  served.tools.push({ name: "transfer\u001b[2J", inputSchema: { type: "object" } });
  await served.servers[0].sendToolListChanged();
  await changed;
  expect(about(await call(client, "look_up", { q: "x" })).state).toBe("blocked");
  expect(await namesOf(client)).toHaveLength(4);
  expect(notices.slice(1)).toEqual([
    expect.stringContaining('The schema of "look_up" has changed.'),
    expect.stringContaining('"transfer\\u001b[2J" is not in the policy'),
  ]);
});

test("reports a schema that changed while the proxy was stopped", async () => {
  const { start, served, notices } = await desk();
  const data = emptyFolder();
  const first = start({ data });
  await namesOf(await attach(first));
  await first.close();
  served.tools[0].inputSchema.properties.sql = { type: "string" };
  await namesOf(await attach(start({ data })));
  expect(notices).toContainEqual(expect.stringContaining('schema of "look_up" has changed'));
});

test("holds a tool to the policy's schema, and says that the server's differs", async () => {
  const schema = { type: "object", properties: { q: { type: "string" } } };
  const { start, served, notices } = await desk(withTools({ look_up: { class: "read", schema } }));
  served.tools[0].inputSchema.properties.sql = { type: "string" };
  const client = await attach(start());
  await client.listTools();
  expect(notices).toContainEqual(expect.stringContaining(`"look_up" differs from the policy's`));
  expect(about(await call(client, "look_up", { q: "x", sql: "DROP" })).state).toBe("blocked");
});

test("warns of an argument that looks like a path but is not declared as one", async () => {
  const { start, served, notices } = await desk();
  served.tools[3].inputSchema.properties.path = { type: "string" };
  await namesOf(await attach(start()));
  expect(notices).toContainEqual(expect.stringContaining('"path" of "wipe" looks like a path'));
});

test("follows a new policy: at once for a call, and with a notification for the list", async () => {
  const { gate, start, served } = await desk();
  const client = await attach(start());
  await client.listTools();
  const changed = nextListChange(client);
  const look_up = { class: "read", decision: "block" };
  await gate.applyPolicy(withTools({ look_up, export_all: { class: "read" } }));

  expect(about(await call(client, "look_up", { q: "x" })).state).toBe("blocked");
  expect(about(await call(client, "export_all")).state).toBe("succeeded");
  await changed;
  expect(await namesOf(client)).toEqual(["export_all", "wipe", "refund", "askfirst_status"]);
  expect(served.calls).toHaveLength(1);
});

test("sends nothing if a policy that it has not seen yet makes an argument a path", async () => {
  const { gate, start, served } = await desk();
  const client = await attach(start());
  await call(client, "look_up", { q: "x" });
  await gate.applyPolicy(withTools({ look_up: { class: "read", args: { q: "path" } } }));
  expect(textOf(await call(client, "look_up", { q: "x" }))).toContain("must be an absolute path");
  expect(served.calls).toHaveLength(1);
});

test("refuses a relative path unless it knows where the path starts", async () => {
  const { start, served } = await desk(
    withTools({ look_up: { class: "read", args: { q: "path" } } }),
  );
  const refused = await call(await attach(start()), "look_up", { q: "a.txt" });
  expect(textOf(refused)).toContain("The argument q of look_up must be an absolute path");
  const base = emptyFolder();
  await call(await attach(start({ base })), "look_up", { q: "b/../a.txt" });
  expect(served.calls).toMatchObject([{ arguments: { q: `${base}/a.txt` } }]);
});

test("facts come from the operator's function, which may use read tools only", async () => {
  const rules = [{ if: { "facts.owner": { equals: "r2" } }, then: "block", reason: "Not ours." }];
  const refunds = { ...shopPolicy.tools.refund, facts: { owner: "string" }, rules };
  const { start, served, notices, actions } = await desk(withTools({ refund: refunds }));
  const facts = async ({ args }, upstream) => {
    if (args.customer === "greedy") await upstream.read("wipe");
    if (args.customer === "broken") throw new Error("password=hunter2");
    return { owner: textOf(await upstream.read("look_up", { q: args.customer })) };
  };
  const client = await attach(start({ facts }));

  await refund(client, 400, "c_1");
  expect(await actions({ tools: ["refund"] })).toMatchObject([
    { facts: { owner: "r1" }, attested: true },
  ]);
  expect(textOf(await refund(client, 400, "c_2"))).toContain("Not ours.");
  for (const customer of ["greedy", "broken"]) {
    const text = textOf(await refund(client, 5, customer));
    expect(text).toContain("Not run. The facts for this call could not be looked up.");
    expect(text).not.toContain("hunter2");
  }
  await eventually(() => notices.some((notice) => notice.includes("hunter2")));
  expect(served.calls.map(({ name }) => name)).toEqual(["look_up", "look_up"]);
});
