import { PassThrough } from "node:stream";
import { McpError } from "@modelcontextprotocol/sdk/types.js";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { StrictStdio } from "../../src/adapters/mcp/stdio.ts";
import { connect } from "../../src/client/index.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { startServer } from "../../src/server/start.ts";
import {
  about,
  attach,
  call,
  desk,
  eventually,
  inMemory,
  latch,
  namesOf,
  refund,
  status,
  textOf,
} from "./setup.ts";

const failure = { isError: true, content: [{ type: "text", text: "The bank timed out." }] };

async function remote(gate, roles = ["agent", "executor", "attest"], port = 0) {
  const server = await startServer(coreOf(gate), { port, log: pino({ enabled: false }) });
  onTestFinished(() => server.close());
  const { key } = await gate.admin().createKey({ name: "bot", roles });
  return { server, client: connect({ url: server.url, key, retryFor: 0 }) };
}

test("a remote gate holds, runs and remembers as an embedded one does", async () => {
  const { gate, start, served, approve, ended } = await desk();
  const client = await attach(start({ client: (await remote(gate)).client }));
  expect(await namesOf(client)).toEqual(["look_up", "wipe", "refund", "askfirst_status"]);
  expect(about(await call(client, "look_up", { q: 7 })).state).toBe("blocked");
  const { id } = about(await refund(client, 400));
  await approve(id);
  await ended(id);
  expect((await refund(client, 400)).structuredContent).toEqual({ receipt: "r1" });
  expect(served.calls).toHaveLength(1);
});

test("an executor's key does not make the proxy show or run another agent's action", async () => {
  const { gate, start, served, approve, ended } = await desk();
  const proposal = { tool: "wipe", args: {}, run: "mcp:shop" };
  const other = await gate.agent("other").propose(proposal, "k");
  await approve(other.id);
  const client = await attach(start({ client: (await remote(gate)).client }));
  expect(textOf(await status(client, other.id))).toContain("No status.");
  const { id } = about(await refund(client, 400));
  await approve(id);
  await ended(id);
  expect(served.calls).toMatchObject([{ name: "refund" }]);
});

test("a gate that is down runs nothing, says why, and is used again when it is back", async () => {
  const { gate, start, served, notices, firstPending } = await desk();
  const { server, client: agent } = await remote(gate);
  const client = await attach(start({ client: agent, wait: 1 }));
  const waiting = refund(client, 400);
  const { id } = await firstPending();
  await eventually(() => agent.get(id));
  await server.close();

  expect(about(await waiting)).toMatchObject({ id, state: "pending" });
  for (const result of [await call(client, "look_up", { q: "x" }), await refund(client, 5)]) {
    expect(result).toMatchObject({ isError: true, _meta: { askfirst: { fault: "unreachable" } } });
    expect(textOf(result)).toMatch(/^Not run\. .*gate/i);
  }
  await expect(client.listTools()).rejects.toThrow(/gate/i);
  await eventually(() => notices.some((notice) => notice.startsWith("Nothing can run.")));
  expect(served.calls).toEqual([]);

  await remote(gate, ["agent"], Number(new URL(server.url).port));
  expect(textOf(await refund(client, 5))).toBe("r1");
});

test("a key that cannot execute runs nothing, and is told which roles it needs", async () => {
  const { gate, start, actions } = await desk();
  const client = await attach(start({ client: (await remote(gate, ["agent"])).client }));
  expect(textOf(await refund(client, 5))).toContain("roles agent, executor and attest");
  expect(await actions()).toEqual([]);
});

test("a tool's error may follow its effect, so the next such call must ask", async () => {
  const { start, served } = await desk();
  served.during = async () => failure;
  const client = await attach(start());
  const result = await refund(client, 5);
  expect(result).toMatchObject({ isError: true, _meta: { askfirst: { state: "unknown" } } });
  expect(textOf(result)).toMatch(/^The bank timed out\.\nIt may or may not have taken effect/);
  expect(about(await refund(client, 5)).state).toBe("pending");
  expect(served.calls).toHaveLength(1);
});

test("a read's error, or one that the operator vouches for, is a plain failure", async () => {
  const { start, served } = await desk();
  served.during = async () => failure;
  const read = await call(await attach(start()), "look_up", { q: "x" });
  const vouched = await refund(await attach(start({ cleanErrors: true })), 5);
  for (const result of [read, vouched]) {
    expect(result).toMatchObject({ ...failure, _meta: { askfirst: { state: "failed" } } });
  }
});

test("passes on a demand to sign in, and takes any other protocol error as unknown", async () => {
  const { start, served, actions } = await desk();
  const client = await attach(start());
  const elicitations = [
    { mode: "url", url: "http://127.0.0.1/in", elicitationId: "1", message: "" },
  ];
  served.during = () => Promise.reject(new McpError(-32042, "Sign in.", { elicitations }));
  await expect(refund(client, 5)).rejects.toMatchObject({ code: -32042, data: { elicitations } });
  served.during = () => Promise.reject(new McpError(-32602, "Bad result."));
  expect(textOf(await refund(client, 5))).toContain("Bad result.");
  expect((await actions()).map(({ state }) => state)).toEqual(["failed", "unknown"]);
});

test("an approval is not spent while the server is down", async () => {
  const { start, served, approve, ended, notices, actions } = await desk();
  let isUp = true;
  const upstream = () => (isUp ? inMemory(served)() : Promise.reject(new Error("no route")));
  const { id } = about(await refund(await attach(start({ upstream })), 400));
  isUp = false;
  await served.servers[0].close();
  await approve(id);
  await eventually(() => notices.some((notice) => /cannot run yet.*no route/.test(notice)));
  expect(await actions()).toMatchObject([{ state: "approved" }]);
  isUp = true;
  expect((await ended(id)).state).toBe("succeeded");
});

test("a freeze keeps an approved call from running, and Stop reaches a running one", async () => {
  const { gate, start, served, person, approve } = await desk();
  const client = await attach(start());
  const { id } = about(await refund(client, 400));
  const stopped = latch();
  served.during = (_params, { signal }) => {
    signal.addEventListener("abort", stopped.open);
    return stopped.opened;
  };
  const running = refund(client, 5, "c_2");
  await served.called();
  await Promise.all([approve(id), gate.admin().freeze({ agent: "bot" })]);
  await stopped.opened;
  expect(about(await running).state).toBe("unknown");
  expect(textOf(await status(client, id))).toContain("frozen");
  expect((await person.get(id)).state).toBe("approved");
  expect(served.calls).toHaveLength(1);
});

test("closing lets a running call finish and report", async () => {
  const { start, served, actions } = await desk();
  const { open, opened } = latch();
  served.during = () => opened;
  const proxy = start();
  const running = refund(await attach(proxy), 5).catch(() => {});
  await served.called();
  const closed = proxy.close();
  await running;
  open();
  await closed;
  expect(await actions()).toMatchObject([{ state: "succeeded" }]);
});

/** Writes raw bytes to a proxy's stdin, and reads its answers. */
async function wire() {
  const { start, served } = await desk();
  const [input, output] = [new PassThrough(), new PassThrough()];
  const reached = [];
  const upstream = async () => {
    const transport = await inMemory(served)();
    const send = transport.send.bind(transport);
    transport.send = (message) => reached.push(message.method) && send(message);
    return transport;
  };
  void start({ upstream }).serve(new StrictStdio(input, output, () => {}));
  const answers = [];
  output.on("data", (line) => answers.push(JSON.parse(line)));
  const answer = () => eventually(() => answers.shift());
  return { input, answer, served, reached };
}

const line = (args, method = "tools/call") =>
  `{"jsonrpc":"2.0","id":7,"method":"${method}","params":{"name":"look_up","arguments":${args}}}\n`;

test.each([
  ["garbage", "hello\n", /Invalid JSON/, undefined],
  ["half a message", `${line("{}").slice(0, 60)}\n`, /Invalid JSON/, 7],
  ["a duplicate key", line('{"q":"a","q":"b"}'), /duplicate key "q"/, 7],
  ["an integer that a double cannot hold", line('{"q":9007199254740993}'), /9007199254740993/, 7],
  ["deep nesting", line(`{"q":${"[".repeat(70)}${"]".repeat(70)}}`), /64 levels/, 7],
  ["five megabytes", line(`{"q":"${"x".repeat(5 << 20)}"}`), /limit of 4 MiB/, 7],
  ["Latin-1", Buffer.from(line('{"q":"é"}'), "latin1"), /not UTF-8/, 7],
  ["a batch", `[${line('{"q":"a"}').trim()}]\n`, /not one JSON-RPC/, undefined],
  ["another spelling of the method", line('{"q":"a"}', "Tools/Call"), /Method not found/, 7],
  ["a call with no name", '{"jsonrpc":"2.0","method":"tools/call","id":7}\n', /tool's name/, 7],
])("refuses %s, says why and goes on", async (_what, bytes, why, id) => {
  const { input, answer, served } = await wire();
  input.write(bytes);
  const refusal = await answer();
  expect([refusal.id, refusal.error.message]).toEqual([id, expect.stringMatching(why)]);
  input.write(line('{"q":"fine"}'));
  expect((await answer()).result.content[0].text).toBe("r1");
  expect(served.calls).toMatchObject([{ arguments: { q: "fine" } }]);
});

test("reads a byte-order mark, CRLF, blank lines and a message split anywhere", async () => {
  const { input, answer, served } = await wire();
  const bytes = Buffer.from(`\ufeff${line('{"q":"é"}').trim()}\r\n\r\n`);
  for (const byte of bytes) input.write(Buffer.of(byte));
  expect((await answer()).result.content[0].text).toBe("r1");
  expect(served.calls).toMatchObject([{ arguments: { q: "é" } }]);
});

test("does not pass on a tool call that is dressed as a notification", async () => {
  const { input, answer, reached } = await wire();
  input.write('{"jsonrpc":"2.0","method":"tools/call","params":{"name":"wipe"}}\n');
  input.write('{"jsonrpc":"2.0","method":"notifications/custom"}\n');
  input.write('{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n');
  await answer();
  expect(reached).toContain("notifications/custom");
  expect(reached).not.toContain("tools/call");
});
