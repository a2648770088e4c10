import {
  type BaseMessage,
  type BaseMessageLike,
  HumanMessage,
  RemoveMessage,
} from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { Command, END, REMOVE_ALL_MESSAGES, Send, START } from "@langchain/langgraph";
import type { Action } from "../../actions/action.ts";
import type { Client } from "../../client/client.ts";
import { countdown, type ResumeOptions, type Resumption } from "../resumption.ts";
import { endedNote } from "../turn.ts";
import {
  callsOf,
  type GateInterrupt,
  type Interrupted,
  isGateInterrupt,
  messagesIn,
  type OpenCall,
  openCalls,
  standIns,
} from "./history.ts";

export interface GraphSnapshot {
  values?: unknown;
  tasks: readonly {
    name?: string;
    path?: readonly unknown[] | undefined;
    result?: unknown;
    error?: unknown;
    interrupts: readonly { id?: string; value?: unknown }[];
  }[];
}

export interface Graph {
  getState(config: RunnableConfig): Promise<GraphSnapshot>;
  getStateHistory?(config: RunnableConfig): AsyncIterable<GraphSnapshot>;
  updateState?(config: RunnableConfig, values: never, asNode: never): Promise<unknown>;
}

/**
 * Reads a thread's held calls from its checkpoints, in any process, and wakes those that the gate
 * has decided, also if the chat has gone on since. Other interrupts are left for the application.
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
  const now = await graph.getState(config);
  const pending = new Map<string, Action>();
  const isDecided = async (id: string) => {
    const action = await client.get(id, { wait: left() });
    if (action.state === "pending") pending.set(id, action);
    return action.state !== "pending";
  };

  const woken: Record<string, true> = {};
  const interrupts = interruptsOf(now);
  for (const { id, value } of interrupts) {
    for (const held of value.askfirst) if ((await isDecided(held.id)) && id) woken[id] = true;
  }

  const messages = messagesIn(now.values);
  const passed = openCalls(messages).filter(
    ({ slot, turn, hasStandIn }) =>
      (hasStandIn || turn !== messages.findLast(({ type }) => type === "ai" || type === "human")) &&
      !interrupts.some(({ value }) => value.actions?.[slot]) &&
      !messages.some(({ id }) => id === noteId(slot)),
  );
  const goto: Send[] = [];
  const notes: BaseMessage[] = [];
  const held = await whereHeld(graph, config, passed);
  const unanswered = held.filter(({ hasStandIn }) => !hasStandIn);
  // Providers refuse a call with no result, so that step can never succeed as it stands.
  const isRefused = unanswered.length > 0 && graph.updateState !== undefined && hasFailed(now);
  const isAtRest = isRefused || now.tasks.length === 0;
  const open = isAtRest ? [] : sendsOfOpenStep(now);
  for (const { call, slot, action, node, step } of held) {
    if (!(await isDecided(action)) || !open) continue;
    // The node gets the state that it had then, so it finds the same action.
    goto.push(new Send(node, { ...Object(step.values), lg_tool_call: call }));
    // In the middle of a step, a note would part that step's calls from their results.
    if (!isAtRest) continue;
    notes.push(new HumanMessage({ id: noteId(slot), content: endedNote([call.name]) }));
  }
  if (open && goto.length > 0) goto.unshift(...open);

  const resume = Object.keys(woken).length > 0 ? woken : undefined;
  let update: { messages: BaseMessage[] } | undefined;
  if (notes.length > 0) {
    const steps = unanswered.map(({ step }) => step);
    update = { messages: [...(await mended(client, messages, steps)), ...notes] };
    // Ends the failed step, which would otherwise run again beside the call.
    if (isRefused) await graph.updateState?.(config, null as never, END as never);
  }
  const command = new Command({ resume, update, goto }) as Command<unknown, never, never>;
  return { input: resume || goto.length > 0 ? command : undefined, pending: [...pending.values()] };
}

const noteId = (slot: string) => `${slot}:ended`;

function hasFailed({ tasks }: GraphSnapshot): boolean {
  return tasks.length > 0 && tasks.every(({ error, interrupts }) => error && !interrupts.length);
}

function leftBy(steps: readonly GraphSnapshot[]): Interrupted {
  return {
    interrupts: steps.flatMap(interruptsOf).map(({ value }) => value),
    results: steps.flatMap(({ tasks }) => tasks).flatMap(({ result }) => messagesIn(result)),
  };
}

/** An update that puts a result right after each call that was held in one of these steps. */
async function mended(client: Client, messages: BaseMessage[], steps: readonly GraphSnapshot[]) {
  const results = await standIns(client, messages, leftBy(steps));
  if (results.size === 0) return [];
  const whole = messages.flatMap((message) => [message, ...(results.get(message) ?? [])]);
  return [new RemoveMessage({ id: REMOVE_ALL_MESSAGES }), ...whole];
}

/**
 * A `goto` replaces the tasks that were sent to the open step, so they have to be sent again.
 * Undefined if the step is not the gate's own, and has to end first.
 */
function sendsOfOpenStep(now: GraphSnapshot): Send[] | undefined {
  const { tasks, values } = now;
  const unfinished = tasks.filter(({ result }) => !result);
  if (interruptsOf(now).length !== unfinished.length) return undefined;
  const sent = tasks.filter(({ path }) => path?.[0] === "__pregel_push");
  if (sent.length === 0) return [];
  const calls = callsOf(messagesIn(values).findLast(({ type }) => type === "ai"));
  if (calls.length !== sent.length) return undefined;
  return sent.map(
    ({ name = START }, at) => new Send(name, { ...Object(values), lg_tool_call: calls[at] }),
  );
}

function interruptsOf({ tasks }: GraphSnapshot) {
  return tasks.flatMap(({ name, result, interrupts }) =>
    (result ? [] : interrupts).flatMap(({ id, value }) =>
      isGateInterrupt(value) ? [{ id, value, node: name ?? START }] : [],
    ),
  );
}

/** New input drops a thread's interrupts, but the checkpoint that had them is still there. */
async function whereHeld(graph: Graph, config: RunnableConfig, calls: readonly OpenCall[]) {
  const found = new Map<string, OpenCall & { action: string; node: string; step: GraphSnapshot }>();
  if (calls.length === 0) return [];
  for await (const snapshot of graph.getStateHistory?.(config) ?? []) {
    const ids = new Set(messagesIn(snapshot.values).map(({ id }) => id));
    if (!calls.some(({ turn }) => ids.has(turn.id))) break;
    for (const { value, node } of interruptsOf(snapshot)) {
      for (const call of calls) {
        const action = heldIn(value, call.slot);
        if (action) found.set(call.slot, { ...call, action, node, step: snapshot });
      }
    }
  }
  return [...found.values()];
}

function heldIn({ askfirst, actions }: GateInterrupt, slot: string): string | undefined {
  return askfirst.find(({ id }) => id === actions?.[slot])?.id;
}

/**
 * New messages for a thread of your own graph, after a result for each call that it has on hold.
 * `gateMiddleware` adds those results by itself.
 *
 * @example await graph.invoke({ messages: await afterHeld(agent, graph, config, [text]) }, config);
 */
export async function afterHeld(
  client: Client,
  graph: Graph,
  config: RunnableConfig,
  messages: readonly BaseMessageLike[],
): Promise<BaseMessageLike[]> {
  const now = await graph.getState(config);
  const results = await standIns(client, messagesIn(now.values), leftBy([now]));
  return [...[...results.values()].flat(), ...messages];
}
