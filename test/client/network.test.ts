import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../../src/client/index.ts";
import { large, nextWaiter, propose, small, stage } from "../server/stage.ts";

async function serve(listener) {
  const server = createServer(listener);
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** A proxy under the path /gate. The gate gets every request; `loses` picks the replies to drop. */
async function lossyProxy(gate, loses) {
  const url = await serve((request, response) => {
    const { method, headers } = request;
    const path = request.url.replace(/^\/gate/, "");
    const onward = forward(gate + path, { method, headers }, (reply) => {
      if (method === "POST" && loses(path)) {
        reply.resume();
        response.destroy();
      } else reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(onward);
  });
  return `${url}/gate/`;
}

function firstOfEach() {
  const lost = new Set();
  return Object.assign((path) => !lost.has(path) && Boolean(lost.add(path)), { lost });
}

const patient = { retryFor: "1m" };

describe("a lost reply", () => {
  it("to a proposal with a claim, and to its report, still means one run", async () => {
    const at = await stage();
    const loses = firstOfEach();
    const url = await lossyProxy(at.url, loses);
    const agent = await at.program(["agent", "executor"], { url, ...patient });
    const handler = vi.fn(() => "done");
    const outcome = await agent.guard("refund", handler)(small);
    expect([...loses.lost]).toEqual(["/v1/actions", `/v1/actions/${outcome.id}/report`]);
    expect(outcome).not.toHaveProperty("reportError");
    expect((await agent.list()).items).toMatchObject([{ state: "succeeded", result: "done" }]);
    expect(handler).toHaveBeenCalledOnce();
  });

  it("to a claim brings the same grant again, and none for another attempt", async () => {
    const at = await stage();
    const url = await lossyProxy(at.url, firstOfEach());
    const executor = await at.program(["executor"], { url, ...patient });
    const { id } = await propose(at.gate.agent("bot"), small);
    const { grant } = await executor.claim(id, { attempt: "a" });
    expect((await executor.claim(id, { attempt: "a" })).grant).toBe(grant);
    await expect(executor.claim(id, { attempt: "b" })).rejects.toMatchObject({
      code: "wrong_state",
    });
  });

  it("that never arrives runs nothing, then or later", async () => {
    const at = await stage();
    const url = await lossyProxy(at.url, () => true);
    const agent = await at.program(["agent", "executor"], { url, retryFor: 0 });
    const handler = vi.fn();
    await expect(agent.guard("refund", handler)(small, { key: "k" })).rejects.toMatchObject({
      code: "unreachable",
    });
    at.clock.advance("5m");
    const direct = connect({ url: at.url, key: agent.key }).guard("refund", handler);
    expect((await direct(small, { key: "k" })).state).toBe("unknown");
    expect(handler).not.toHaveBeenCalled();
  });

  it("is not a reason to repeat what is unsafe to repeat", async () => {
    const at = await stage();
    const url = await lossyProxy(at.url, firstOfEach());
    const admin = await at.program(["admin"], { url, ...patient });
    await expect(admin.createKey({ name: "new", roles: ["agent"] })).rejects.toMatchObject({
      code: "unreachable",
    });
    expect((await admin.keys()).filter(({ name }) => name === "new")).toHaveLength(1);
  });
});

describe("a gate that is down", () => {
  it("runs nothing, not even a read", async () => {
    const at = await stage();
    const agent = await at.program(["agent", "executor"], { retryFor: 0.1 });
    const handler = vi.fn();
    const search = agent.guard("search", handler);
    await search({});
    await at.stop();
    await expect(search({})).rejects.toMatchObject({
      code: "unreachable",
      message: expect.stringContaining(at.url),
    });
    expect(handler).toHaveBeenCalledOnce();
  });

  it("when a run ends gives the result with a warning, and the gate shows unknown", async () => {
    const at = await stage();
    const agent = await at.program(["agent", "executor"], { retryFor: 0 });
    const refund = agent.guard("refund", () => at.stop().then(() => "done"), { reportFor: 0 });
    const outcome = await refund({ ...small, card: "4111-secret" });
    expect(outcome).toMatchObject({
      state: "succeeded",
      result: "done",
      reportError: { code: "unreachable" },
      message: expect.stringContaining("Do not send the call again"),
    });
    expect(JSON.stringify(outcome)).not.toContain("4111-secret");
    at.clock.advance("5m");
    expect((await at.gate.admin().get(outcome.id)).state).toBe("unknown");
  });

  it("for a while does not end a wait", async () => {
    const at = await stage();
    const [agent, finance] = [await at.program(["agent", "executor"]), await at.person()];
    const waiter = nextWaiter(at.core);
    const outcome = agent.guard("refund", () => "done")(large, { wait: "5m" });
    await waiter;
    await at.stop();
    const again = nextWaiter(at.core);
    await at.restart();
    await again;
    await finance.approve((await finance.list()).items[0].id, { revision: 1 });
    expect((await outcome).result).toBe("done");
  });
});

describe("something that is not a gate", () => {
  const identity = JSON.stringify({ roles: ["agent", "executor"] });

  it.each([
    ["a sign-in page", (response) => response.end("<html>")],
    ["an empty object", (response) => response.end("{}")],
    ["a null grant", (response) => response.end('{"id":"a","state":"blocked","grant":null}')],
    ["no content", (response) => response.writeHead(204).end()],
    ["a proxy's error", (response) => response.writeHead(502).end('{"code":"bad_gateway"}')],
    ["a redirect", (response) => response.writeHead(307, { location: "/v1/whoami" }).end("{}")],
    ["half a reply", (response) => response.write('{"gr', () => response.destroy())],
    ["silence", () => {}, 0.3],
  ])("runs nothing when it answers with %s", async (_, answer, timeout = Infinity) => {
    const url = await serve((request, response) =>
      request.url === "/v1/whoami" ? response.end(identity) : answer(response),
    );
    const handler = vi.fn();
    const search = connect({ url, key: "k", timeout, retryFor: 0 }).guard("search", handler);
    await expect(search({})).rejects.toMatchObject({ code: "unreachable" });
    expect(handler).not.toHaveBeenCalled();
  });
});

it("refuses a bad address or a missing key before any request", () => {
  expect(() => connect({ url: "localhost:8080", key: "k" })).toThrow("http:// or https://");
  expect(() => connect({ url: "http://127.0.0.1", key: undefined })).toThrow("key:");
});

it("takes a key that was read from a file, with its newline", async () => {
  const at = await stage();
  const { key } = await at.program(["agent"]);
  expect((await connect({ url: at.url, key: `${key}\r\n` }).whoami()).name).toBe("bot");
});
