import { AsyncLocalStorage } from "node:async_hooks";
import { type BaseMessage, RemoveMessage, type ToolCall } from "@langchain/core/messages";
import { StructuredTool } from "@langchain/core/tools";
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
} from "./langchain-history.ts";
import { attempt, type Config, type Invokable, type Output, pauseOn } from "./langchain-tool.ts";
import type { ResumeOptions, Resumption } from "./resumption.ts";

export { currentCall } from "./current-call.ts";
export type { ToolCall } from "./gated-call.ts";
export { afterHeld, type Graph, resume } from "./langchain-resume.ts";
export type { Notice } from "./notice.ts";
export type { AdapterOptions, GateInterrupt, ResumeOptions, Resumption };

type Gate = (tool: Invokable, call: ToolCall, config?: Config) => Promise<Output>;

/** The interrupted step is the last before the new input, which adds a checkpoint or two. */
const RECENT_CHECKPOINTS = 5;

const gatedTools = new WeakSet<object>();

/** The gate of the tool call that is on its way through an agent's middleware. */
const passing = new AsyncLocalStorage<Gate | undefined>();

/**
 * Puts every tool of a `createAgent` agent behind the gate. The check is made at the tool itself,
 * wherever this stands among the middleware. A call that asks interrupts the graph.
 *
 * @example createAgent({ model, tools, checkpointer, middleware: [gateMiddleware(agent)] });
 */
export function gateMiddleware<Context = unknown>(
  client: Client,
  options: AdapterOptions<Context> = {},
): AgentMiddleware {
  const calls = new GatedCalls(client, options);
  watchSwappedTools();
  return {
    name: "askfirst",
    async wrapToolCall(request, handler) {
      let pause: GateInterrupt | undefined;
      const gate: Gate = (tool, call, config) =>
        passing.run(undefined, async () => {
          const tried = await attempt(calls, options.wait, tool, call, config);
          pause ??= tried.pause;
          return tried.output;
        });
      const { tool } = request;
      const gated = tool && !gatedTools.has(tool) ? behind(gate, tool) : tool;
      const output = await passing.run(gate, () => handler({ ...request, tool: gated }));
      // Raised from here, the interrupt cannot be caught by middleware that retries or hides errors.
      return pause ? pauseOn(pause) : output;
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
      const { output, pause } = await attempt(calls, options.wait, tool, call, config);
      return pause ? pauseOn(pause) : output;
    });
  return tools.map((tool) => behind(gate, tool));
}

function behind<Tool extends object>(gate: Gate, tool: Tool): Tool {
  const invoke = (call: ToolCall, config?: Config) => gate(tool as Invokable, call, config);
  // `stream` and `batch` go through `invoke`; the older `call` would go around it.
  const gated = Object.assign(Object.create(tool), { invoke, call: invoke });
  gatedTools.add(gated);
  return gated;
}

let isWatching = false;

/**
 * Later middleware can hand the agent another tool than the gated one, and LangChain has no hook
 * between the last middleware and the tool. So every tool looks for a gate, and finds one only when
 * a gated agent invokes it with a tool call.
 */
function watchSwappedTools(): void {
  if (isWatching) return;
  isWatching = true;
  const tools = StructuredTool.prototype as unknown as Invokable;
  const { invoke } = tools;
  tools.invoke = function (input, config) {
    const gate = input?.type === "tool_call" ? passing.getStore() : undefined;
    return gate ? gate(this, input, config) : invoke.call(this, input, config);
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
