import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { expect, onTestFinished } from "vitest";
import { scratchFolder } from "../shop-gate.ts";

/**
 * Stands in for the Messages API on loopback: it makes each `[tool, input]` call of the script in a
 * turn of its own. `env` points the real Claude Code at it and carries none of the caller's own
 * settings. It is the proxy for every other host too, and a test fails if one is asked for.
 */
export async function scriptedClaude(script) {
  const seen = { results: [], tools: [], text: "" };
  const strays = [];
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith("/")) strays.push(request.url);
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end();
    const { messages, tools = [], model } = await json(request);
    const results = messages.flatMap((m) => m.content).filter((b) => b.type === "tool_result");
    if (tools.length > 0) {
      seen.results = results.map(({ content }) => JSON.stringify(content));
      seen.tools = tools.map(({ name }) => name);
      seen.text = JSON.stringify(messages);
    }
    const call = tools.length > 0 ? script[results.length] : undefined;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsFor(model, results.length, call)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  server.on("connect", (request, socket) => {
    strays.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(strays).toEqual([]);
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  const home = join(scratchFolder(), "home");
  mkdirSync(home);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "not-a-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
  };
  return { env, seen };
}

/** Runs the real Claude Code through the script, and gives what the model was last shown. */
export async function claude(script, options) {
  const { env, seen } = await scriptedClaude(script);
  const settings = { env, settingSources: [], permissionMode: "default", ...options };
  let last: unknown;
  for await (last of query({ prompt: "Go.", options: settings }));
  expect(last).toMatchObject({ subtype: "success" });
  return seen;
}

function eventsFor(model, turn, call) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${turn}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage,
  };
  const [content_block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${turn}`, name: call[0], input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call[1]) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}
