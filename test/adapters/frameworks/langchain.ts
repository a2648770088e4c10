import { deserialize, serialize } from "node:v8";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { tool } from "@langchain/core/tools";
import { Command, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { createAgent } from "langchain";
import { afterHeld, gateMiddleware, gateTools, resume } from "../../../src/adapters/langchain.ts";
import { mapTools } from "./shop.ts";

/** As providers do: every call is followed at once by its result, and no result stands alone. */
function requireAnswers(messages) {
  let open = [];
  for (const { type, tool_calls = [], tool_call_id } of messages) {
    if (type === "tool" ? !open.includes(tool_call_id) : open.length > 0) {
      throw new Error("A tool call and its result are not together.");
    }
    open = [...open.filter((id) => id !== tool_call_id), ...tool_calls.map(({ id }) => id)];
  }
}

export function scriptedModel(script, seen = []) {
  return new (class extends BaseChatModel {
    _llmType() {
      return "script";
    }
    bindTools = () => this;
    async _generate(messages) {
      requireAnswers(messages);
      const results = messages.filter(({ type }) => type === "tool");
      seen.splice(0, seen.length, ...results.map((r) => [r.tool_call_id, r.content]));
      const calls = script[messages.filter(({ type }) => type === "ai").length] ?? [];
      const tool_calls = calls.map(({ id, tool, args }) => ({ id, name: tool, args }));
      return { generations: [{ text: "", message: new AIMessage({ content: "", tool_calls }) }] };
    }
  })({});
}

export const graphOf = (model, tools, checkpointer) =>
  new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile({ checkpointer });

const conversation = (build, isOwnGraph = false) =>
  async function converse({ client, script, effect, options, saved, forge, stream, ...more }) {
    const { wait, say, own: extra } = more;
    const tools = mapTools(effect, (name, schema, run) => tool(run, { name, schema }), extra);
    const checkpointer = new MemorySaver();
    if (saved) Object.assign(checkpointer, deserialize(Buffer.from(saved, "base64")));
    const seen = [];
    const model = scriptedModel(script, seen);
    const graph = build({ client, options, model, tools, checkpointer });
    const config = { configurable: { thread_id: "chat-1" } };
    let input = { messages: [{ role: "user", content: "Help." }] };
    let pending: unknown;
    // A resume that names no interrupt answers whichever call comes next.
    if (forge) input = new Command({ resume: { decisions: [{ type: "approve" }] } });
    else if (say) {
      const messages = [{ role: "user", content: say }];
      input = {
        messages: isOwnGraph ? await afterHeld(client, graph, config, messages) : messages,
      };
    } else if (saved) {
      ({ input, pending } = await resume(client, graph, config, { wait }));
      if (!input) return { saved, pending, paused: true, seen };
    }
    if (stream) await (await graph.stream(input, config)).pipeTo(new WritableStream());
    else await graph.invoke(input, config);
    const { storage, writes } = checkpointer;
    const paused = (await graph.getState(config)).tasks.length > 0;
    return { saved: serialize({ storage, writes }).toString("base64"), pending, paused, seen };
  };

export const langchain = conversation(({ client, options, ...parts }) =>
  createAgent({ ...parts, middleware: [gateMiddleware(client, options)] }),
);

export const langgraph = conversation(
  ({ client, options, model, tools, checkpointer }) =>
    graphOf(model, gateTools(client, tools, options), checkpointer),
  true,
);
