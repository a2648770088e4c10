import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };

/** The events of one streamed turn, in each API that an agent speaks. No `name` ends the chat. */
const turns = {
  responses(id, name, input) {
    const call =
      typeof input === "string"
        ? { type: "custom_tool_call", input }
        : { type: "function_call", arguments: JSON.stringify(input) };
    const content = [{ type: "output_text", text: "Done." }];
    const item = name
      ? { ...call, id, call_id: id, name }
      : { type: "message", id, role: "assistant", content };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { id, usage, output: [item] } },
    ];
  },
  completions(id, name, input) {
    const call = { index: 0, id, type: "function" };
    const tool_calls = [{ ...call, function: { name, arguments: JSON.stringify(input) } }];
    const delta = { role: "assistant", ...(name ? { tool_calls } : { content: "Done." }) };
    const last = { delta: {}, finish_reason: name ? "tool_calls" : "stop" };
    return [{ delta }, last].map((choice) => ({ id, choices: [{ index: 0, ...choice }] }));
  },
  GenerateContent(_id, name, args) {
    const parts = [name ? { functionCall: { name, args } } : { text: "Done." }];
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  },
};

/** A model on loopback that makes these calls, each `[tool, input]`, one to a turn. */
export async function scriptedModel(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const api = Object.keys(turns).find((name) => request.url.includes(name));
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    // An agent also asks for titles and the like, and offers no tools then.
    const [name, input] = (body.tools?.length && script[requests.push(body) - 1]) || [];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of turns[api](`call_${requests.length}`, name, input)) {
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(api === "completions" ? "data: [DONE]\n\n" : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close(),
  };
}
