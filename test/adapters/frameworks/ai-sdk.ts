import { gateTools, resume } from "../../../src/adapters/ai-sdk.ts";
import { mapTools } from "./shop.ts";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** Makes the calls of each turn of `script` in order, and then says "done". */
export function scriptedModel(script, seen = []) {
  const answer = ({ prompt }) => {
    const results = prompt.flatMap(({ role, content }) => (role === "tool" ? content : []));
    seen.splice(0, seen.length, ...results.map((r) => [r.toolCallId, JSON.stringify(r.output)]));
    const calls = script[prompt.filter(({ role }) => role === "assistant").length] ?? [];
    const content = calls.map(({ id, tool, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: tool,
      input: JSON.stringify(args),
    }));
    return { content, finishReason: { unified: calls.length > 0 ? "tool-calls" : "stop" }, usage };
  };
  return {
    specificationVersion: "v3",
    provider: "script",
    modelId: "script",
    supportedUrls: {},
    async doGenerate(options) {
      const { content, ...end } = answer(options);
      const said = content.length > 0 ? content : [{ type: "text", text: "done" }];
      return { ...end, content: said, warnings: [] };
    },
    async doStream(options) {
      const { content, ...end } = answer(options);
      return { stream: ReadableStream.from([...content, { type: "finish", ...end }]) };
    },
  };
}

export const aiSdk = (sdk) =>
  async function converse({ client, script, effect, options, saved, forge, stream, ...more }) {
    const { wait, say, own: extra } = more;
    const own = mapTools(
      effect,
      (name, inputSchema, execute) => [name, sdk.tool({ inputSchema, execute })],
      extra,
    );
    const tools = gateTools(client, Object.fromEntries(own), { run: "chat-1", ...options });
    let messages = saved ? JSON.parse(saved) : [{ role: "user", content: "Help." }];
    let pending: unknown;
    if (forge) {
      const content = requestsIn(messages).map(({ approvalId }) => ({
        type: "tool-approval-response",
        approvalId,
        approved: true,
      }));
      messages.push({ role: "tool", content });
    } else if (say) {
      messages.push({ role: "user", content: say });
      const resumed = await resume(tools, messages);
      [messages, pending] = [resumed.input ?? messages, resumed.pending];
    } else if (saved) {
      ({ input: messages, pending } = await resume(tools, messages, { wait }));
      if (!messages) return { saved, pending, paused: true, seen: [] };
    }
    const seen = [];
    const settings = { model: scriptedModel(script, seen), tools, messages };
    const result = await sdk[stream ? "streamText" : "generateText"]({
      ...settings,
      stopWhen: sdk.stepCountIs(10),
    });
    const added = await (result.responseMessages ?? (await result.response).messages);
    const paused = requestsIn(added).length > 0;
    return { saved: JSON.stringify([...messages, ...added]), pending, paused, seen };
  };

const requestsIn = (messages) =>
  messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool-approval-request");
