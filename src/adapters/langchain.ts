import {
  type BaseMessage,
  RemoveMessage,
  type ToolCall,
  ToolMessage,
} from "@langchain/core/messages";
import { StructuredTool, ToolInputParsingException } from "@langchain/core/tools";
import { type BaseCheckpointSaver, getConfig, REMOVE_ALL_MESSAGES } from "@langchain/langgraph";
import type { AgentMiddleware } from "langchain";
import type { Client } from "../client/client.ts";
import { type AdapterOptions, GatedCalls } from "./gated-call.ts";
import {
  type GateInterrupt,
  type Interrupted,
  isGateInterrupt,
  messagesIn,
  openCalls,
  standIns,
} from "./langchain/history.ts";
import { inTool } from "./langchain/origins.ts";
import { type Gate, type HandOn, Passage, passing } from "./langchain/passage.ts";
import { attempt, type Config, type Invokable, pauseOn, settle } from "./langchain/tool.ts";
import type { ResumeOptions, Resumption } from "./resumption.ts";

export { currentCall } from "./current-call.ts";
export type { ToolCall } from "./gated-call.ts";
export { afterHeld, type Graph, type GraphSnapshot, resume } from "./langchain/resume.ts";
export type { Notice } from "./notice.ts";
export type { AdapterOptions, GateInterrupt, ResumeOptions, Resumption };

/** The interrupted step is the last before the new input, which adds a checkpoint or two. */
const RECENT_CHECKPOINTS = 5;

/** Makes a call's way through an agent's middleware, under the client and options that gate it. */
type Opening = (handOn: HandOn) => Pick<Passage<unknown>, "settle">;

/** What `gateTools` made each of its tools from. */
const gatedTools = new WeakMap<object, { tool: object; open: Opening }>();

/**
 * Puts every tool of a `createAgent` agent behind the gate. Later middleware gets only calls
 * that were granted, and one that it changes is judged again at the tool. A call that asks interrupts the graph.
 *
 * @example createAgent({ model, tools, checkpointer, middleware: [gateMiddleware(agent)] });
 */
export function gateMiddleware<Context = unknown>(
  client: Client,
  options: AdapterOptions<Context> = {},
): AgentMiddleware {
  const calls = new GatedCalls(client, options);
  const open: Opening = (handOn) => new Passage(calls, options.wait, handOn);
  watchTools();
  return {
    name: "askfirst",
    async wrapToolCall(request, handler) {
      const { toolCall, state, runtime } = request;
      const gated = request.tool && gatedTools.get(request.tool);
      const tool = (gated?.tool ?? request.tool) as typeof request.tool;
      const passage = (gated?.open ?? open)(async (call, gate) =>
        passing.run(gate, () =>
          handler({ ...request, toolCall: call, tool: tool && behind(gate, tool) }),
        ),
      );
      const { context, configurable, signal } = runtime;
      const config = { context, configurable, signal, state };
      const listed = (tool ?? { name: toolCall.name }) as Invokable;
      try {
        const { output, pause } = await attempt(passage.settle(listed, toolCall, config), config);
        // Raised from here, the interrupt cannot be caught by middleware that retries or hides errors.
        return pause ? pauseOn(pause) : output;
      } catch (error) {
        if (!(error instanceof ToolInputParsingException)) throw error;
        const content = `${error.message}\nPlease fix the error and try again.`;
        const { id = "", name } = toolCall;
        return new ToolMessage({ content, name, tool_call_id: id, status: "error" });
      }
    },
    async beforeAgent({ messages }) {
      if (openCalls(messages).every(({ hasStandIn }) => hasStandIn)) return undefined;
      const results = await standIns(client, messages, await lastInterrupted());
      if (results.size === 0) return undefined;
      const whole = messages.flatMap((message) => [message, ...(results.get(message) ?? [])]);
      return { messages: [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...whole] };
    },
  };
}

/**
 * Puts tools behind the gate, for a `ToolNode` or a node of your own.
 *
 * @example new ToolNode(gateTools(agent, [refund, search]));
 */
export function gateTools<Tool extends { name: string; invoke: unknown }, Context = unknown>(
  client: Client,
  tools: readonly Tool[],
  options: AdapterOptions<Context> = {},
): Tool[] {
  const calls = new GatedCalls(client, options);
  const gate: Gate = (tool, call, config) =>
    passing.run(undefined, async () => {
      const settled = settle(calls, options.wait, tool, call, config);
      const { output, pause } = await attempt(settled, config);
      return pause ? pauseOn(pause) : output;
    });
  const open: Opening = (handOn) => new Passage(calls, options.wait, handOn);
  watchTools();
  return tools.map((tool) => {
    // Behind the middleware, the call has been claimed already.
    const gated = behind((...call) => (passing.getStore() ?? gate)(...call), tool);
    gatedTools.set(gated, { tool, open });
    return gated;
  });
}

function behind<Tool extends object>(gate: Gate, tool: Tool): Tool {
  const invoke = (call: ToolCall, config?: Config) => gate(tool as Invokable, call, config);
  // `stream` and `batch` go through `invoke`; the older `call` would go around it.
  return Object.assign(Object.create(tool), { invoke, call: invoke });
}

let isWatching = false;

/**
 * Later middleware can hand the agent another tool than the gated one, and LangChain has no hook
 * between the last middleware and the tool. So every tool looks for a gate, and finds one only when
 * a gated agent invokes it with a tool call. An agent that a tool starts also learns that from here.
 */
function watchTools(): void {
  if (isWatching) return;
  isWatching = true;
  const tools = StructuredTool.prototype as unknown as Invokable;
  const { invoke } = tools;
  tools.invoke = function (input, config) {
    const gate = input?.type === "tool_call" ? passing.getStore() : undefined;
    if (gate) return gate(this, input, config);
    return inTool.run(true, () => invoke.call(this, input, config));
  };
}

/** What the thread's latest interrupted step left, which new input has just dropped from the state. */
async function lastInterrupted(): Promise<Interrupted> {
  const { thread_id, __pregel_checkpointer: saver } = getConfig().configurable ?? {};
  const thread = { configurable: { thread_id, checkpoint_ns: "" } };
  const recent = (saver as BaseCheckpointSaver | undefined)?.list(thread, {
    limit: RECENT_CHECKPOINTS,
  });
  for await (const { pendingWrites = [] } of recent ?? []) {
    const written = (channel: string) =>
      pendingWrites.flatMap(([, name, value]) => (name === channel ? value : []));
    const interrupts = written("__interrupt__")
      .map((each): unknown => Reflect.get(Object(each), "value"))
      .filter(isGateInterrupt);
    const results: BaseMessage[] = messagesIn(written("messages"));
    if (interrupts.length > 0) return { interrupts, results };
  }
  return { interrupts: [], results: [] };
}
