import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { ToolInputParsingException } from "@langchain/core/tools";
import { Command, interrupt, isGraphBubbleUp } from "@langchain/langgraph";
import type { AgentMiddleware } from "langchain";
import type { Action } from "../actions/action.ts";
import type { Client } from "../client/client.ts";
import { NoEffectError } from "../client/outcome.ts";
import { AskfirstError, messageOf } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { isJsonObject } from "../json/value.ts";
import { type AdapterOptions, type Ending, GatedCalls } from "./gated-call.ts";
import { countdown, type ResumeOptions, type Resumption } from "./resumption.ts";

export { currentCall } from "./current-call.ts";
export type { ToolCall } from "./gated-call.ts";
export type { Notice } from "./notice.ts";
export type { AdapterOptions, ResumeOptions, Resumption };

/** The value of the gate's interrupts: the calls of one task that wait for a person. */
export interface GateInterrupt {
  askfirst: Pick<Action, "id" | "tool" | "summary" | "userMessage" | "url">[];
}

type Config = Pick<RunnableConfig, "configurable" | "signal"> & { context?: unknown };
type Output = ToolMessage | Command;
type Invoke = (call: ToolCall, signal: AbortSignal) => Output | Promise<Output>;

/**
 * Puts every tool of a `createAgent` agent behind the gate. List it last, so that no other
 * middleware changes a call after the gate has seen it. A call that asks interrupts the graph.
 *
 * @example createAgent({ model, tools, checkpointer, middleware: [gateMiddleware(agent)] });
 */
export function gateMiddleware<Context = unknown>(
  client: Client,
  options: AdapterOptions<Context> = {},
): AgentMiddleware {
  const gated = gatedOver(client, options);
  return {
    name: "askfirst",
    wrapToolCall: (request, handler) =>
      gated(request.toolCall, request.runtime, (toolCall) => handler({ ...request, toolCall })),
  };
}

interface Invokable {
  name: string;
  invoke(input: ToolCall, config?: RunnableConfig): Promise<Output>;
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
  const gated = gatedOver(client, options);
  return tools.map((tool) => {
    const invoke = async (input: ToolCall, config: RunnableConfig = {}) =>
      gated({ ...input, name: tool.name }, config, (call, signal) =>
        (tool as Invokable).invoke({ ...call, type: "tool_call" }, { ...config, signal }),
      );
    // `stream` and `batch` go through `invoke`; the older `call` would go around it.
    return Object.assign(Object.create(tool), { invoke, call: invoke });
  });
}

/** The calls in hand, by the task that made them. A `ToolNode` runs a whole turn as one task. */
const inHand = new Map<string, Set<Promise<Ending<Kept>>>>();

function gatedOver<Context>(client: Client, options: AdapterOptions<Context>) {
  const calls = new GatedCalls(client, options);

  return async (toolCall: ToolCall, config: Config, invoke: Invoke): Promise<Output> => {
    const { id, name, args } = toolCall;
    if (typeof id !== "string" || args === undefined) {
      const message = `Invoke ${quote(name)} with the whole tool call. Without its id, a replayed node would run it again.`;
      throw new AskfirstError("invalid_request", message);
    }
    const { thread_id: threadId, checkpoint_ns: namespace } = config.configurable ?? {};
    const thread = threadId === undefined ? undefined : String(threadId);
    const context = config.context as Context;
    const call = { tool: name, args, id, thread, context, signal: config.signal };
    const task = JSON.stringify([thread, namespace]);

    let output: Output | undefined;
    let ownPause: unknown;
    const attempt = calls.run<Kept>(
      call,
      async (stored, { signal }) => {
        try {
          output = await invoke({ ...toolCall, args: stored as ToolCall["args"] }, signal);
        } catch (error) {
          if (isGraphBubbleUp(error)) ownPause = error;
          throw isRefusedInput(error) ? new NoEffectError(messageOf(error)) : error;
        }
        if (!ToolMessage.isInstance(output)) return undefined;
        return { content: output.content, artifact: output.artifact, status: output.status };
      },
      options.wait,
    );
    const siblings = inHand.get(task) ?? new Set();
    inHand.set(task, siblings.add(attempt));
    const all = Promise.resolve().then(() => Promise.allSettled(siblings));
    all.then(() => inHand.get(task) === siblings && inHand.delete(task));

    const ending = await attempt;
    if (ownPause) throw ownPause;
    if ("result" in ending) return output ?? messageFrom(toolCall, ending.result);
    if (ending.pending) {
      // An interrupt ends the task at once, and would leave a sibling running and unreported.
      const value = interruptOf(await all);
      // Each return is an earlier wake-up, and the gate has just said that the call still waits.
      for (;;) interrupt(value);
    }
    const { result, ...notice } = ending.notice;
    if (output && !result) return output;
    const content = JSON.stringify({ ...notice, result: contentOf(result) });
    const status = notice.askfirst === "succeeded" ? "success" : "error";
    return new ToolMessage({ name, tool_call_id: id, content, status, artifact: result?.artifact });
  };
}

/** What the gate stores of a tool's message. A `Command` is not kept. */
type Kept = Partial<Pick<ToolMessage, "content" | "artifact" | "status">> | undefined;

/** An executor stores its handler's own value, which is not a message. */
function contentOf(result: Kept): ToolMessage["content"] | undefined {
  if (typeof result === "string" || result === undefined) return result;
  return (result?.status && result.content) ?? JSON.stringify(result);
}

function messageFrom({ id = "", name }: ToolCall, result: Kept): ToolMessage {
  const status = result?.status === "error" ? "error" : "success";
  const content = contentOf(result) ?? "";
  return new ToolMessage({ name, tool_call_id: id, content, status, artifact: result?.artifact });
}

/** The tool's schema refused the arguments, so its function was never called. */
function isRefusedInput(error: unknown): boolean {
  const cause = error instanceof Error && "toolError" in error ? error.toolError : error;
  return cause instanceof ToolInputParsingException;
}

function interruptOf(settled: PromiseSettledResult<Ending<Kept>>[]): GateInterrupt {
  const askfirst = settled.flatMap((each) => {
    const action = each.status === "fulfilled" && "pending" in each.value && each.value.pending;
    if (!action) return [];
    const { id, tool, summary, userMessage, url } = action;
    return [{ id, tool, summary, userMessage, url }];
  });
  return { askfirst };
}

export interface Graph {
  getState(config: RunnableConfig): Promise<{
    tasks: readonly { result?: unknown; interrupts: readonly { id?: string; value?: unknown }[] }[];
  }>;
}

/**
 * Reads a thread's interrupts from its checkpoint, in any process, and addresses by id those that
 * the gate has decided. Other interrupts are left for the application to answer.
 *
 * @example
 * const { input } = await resume(agent, graph, config);
 * if (input) await graph.invoke(input, config);
 */
export async function resume(
  client: Client,
  graph: Graph,
  config: RunnableConfig,
  options: ResumeOptions = {},
): Promise<Resumption<Command<unknown, never, never>>> {
  const left = countdown(options.wait);
  const { tasks } = await graph.getState(config);
  const pending: Action[] = [];
  const woken: Record<string, true> = {};
  for (const { id, value } of tasks.flatMap((task) => (task.result ? [] : task.interrupts))) {
    if (id === undefined || !isJsonObject(value) || !Array.isArray(value.askfirst)) continue;
    for (const held of value.askfirst as GateInterrupt["askfirst"]) {
      const action = await client.get(held.id, { wait: left() });
      if (action.state === "pending") pending.push(action);
      else woken[id] = true;
    }
  }
  const isWoken = Object.keys(woken).length > 0;
  return { input: isWoken ? new Command({ resume: woken }) : undefined, pending };
}
