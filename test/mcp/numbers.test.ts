import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerTo, BOUND, NUMBERS } from "./numbers.ts";
import { attach, call, desk, TOKEN, typeScript } from "./setup.ts";

const opening =
  '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}';
const message = (method, params) =>
  `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;

async function overHttp(type, frame) {
  const server = createServer(async (request, response) => {
    const answer = request.method === "POST" && answerTo(await text(request));
    if (answer) response.writeHead(200, { "content-type": type }).end(frame(answer));
    else response.writeHead(request.method === "POST" ? 202 : 405).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp` };
}

const servers = {
  stdio: () => ({ command: process.execPath, args: typeScript("test/mcp/programs/numbers.ts") }),
  JSON: () => overHttp("application/json", (answer) => answer),
  events: () =>
    overHttp("text/event-stream", (answer) => `data: ${answer.replace(",", ",\r\ndata:")}\r\n\r\n`),
};

/** Each opens a session, and gives a function from a request to the text of its answer. */
const faces = {
  async stdio(proxy) {
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const spies = Object.entries({ stdin, stdout }).map(([name, stream]) =>
      vi.spyOn(process, name, "get").mockReturnValue(stream),
    );
    void proxy.serveStdio();
    for (const spy of spies) spy.mockRestore();
    const lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
    const send = async (method, params) => {
      stdin.write(`${message(method, params)}\n`);
      for (;;) {
        const { value } = await lines.next();
        if ("id" in JSON.parse(value)) return value;
      }
    };
    await send("initialize", opening);
    return send;
  },
  async HTTP(proxy) {
    const { url } = await proxy.listen({ token: TOKEN });
    const headers = {
      authorization: `Bearer ${TOKEN}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const send = async (method, params) => {
      const response = await fetch(url, { method: "POST", headers, body: message(method, params) });
      headers["mcp-session-id"] ??= response.headers.get("mcp-session-id");
      return response.text();
    };
    await send("initialize", opening);
    return send;
  },
};

test.each([
  ["stdio", "stdio"],
  ["HTTP", "JSON"],
  ["HTTP", "events"],
])("numbers pass as written between a client on %s and a server on %s", async (face, server) => {
  const { start, firstPending, approve, ended } = await desk();
  const upstream = await servers[server]();
  const send = await faces[face](start({ upstream }));
  expect(await send("tools/list", "{}")).toContain(BOUND);
  expect(await send("tools/call", '{"name":"look_up","arguments":{"n":1.0}}')).toContain(NUMBERS);
  expect(await send("resources/read", '{"uri":"a:b"}')).toContain(NUMBERS);
  expect(await send("prompts/get", '{"name":"p"}')).toContain(`"data":${NUMBERS}`);
  expect(await send("echo", NUMBERS.replace(",1e400", ""))).toContain(
    '1234567890123456789,\\"more\\":[1.0,-0,1E2,0.12345678901234567890123]',
  );
  for (const n of ["1234567890123456789", "0.12345678901234567890123"]) {
    const refused = await send("tools/call", `{"name":"look_up","arguments":{"n":${n}}}`);
    expect(refused).toContain(`${n} cannot be held exactly`);
  }

  await send("tools/call", '{"name":"wipe"}');
  const { id } = await approve((await firstPending()).id);
  expect((await ended(id)).result.structuredContent.id).toBe("1234567890123456789");
  const restarted = await faces[face](start({ upstream }));
  const status = `{"name":"askfirst_status","arguments":{"id":"${id}"}}`;
  expect(await restarted("tools/call", status)).toContain(NUMBERS);
});

test("a client in the same process gets numbers, and facts get a long one's digits", async () => {
  const { start, actions } = await desk();
  const facts = async ({ tool }, { read }) =>
    tool === "wipe" ? { id: (await read("look_up")).structuredContent.id } : undefined;
  const client = await attach(start({ upstream: await servers.JSON(), facts }));
  expect((await call(client, "look_up")).structuredContent.more[0]).toBe(1);
  await call(client, "wipe");
  expect((await actions()).at(-1).facts).toEqual({ id: "1234567890123456789" });
});
