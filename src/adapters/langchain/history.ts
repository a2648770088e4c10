import { AIMessage, type BaseMessage, type ToolCall, ToolMessage } from "@langchain/core/messages";
import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import type { Client } from "../../client/client.ts";
import { isJsonObject } from "../../json/value.ts";
import { type Ending, endingSoFar } from "../gated-call.ts";
import type { Earlier } from "../turn.ts";

/** The value of the gate's interrupts: the calls of one task that wait for a person. */
export interface GateInterrupt {
  askfirst: Pick<Action, "id" | "tool" | "summary" | "userMessage" | "url">[];
  /** The action of each gated call of the task, held or not, by the id of its result message. */
  actions?: Record<string, string>;
}

export function isGateInterrupt(value: unknown): value is GateInterrupt {
  return isJsonObject(value) && Array.isArray(value.askfirst);
}

/** What the gate stores of a tool's message. A `Command` is not kept. */
export type Kept = Partial<Pick<ToolMessage, "content" | "artifact" | "status">> | undefined;

/** An executor stores its handler's own value, which is not a message. */
function contentOf(result: Kept): ToolMessage["content"] | undefined {
  if (typeof result === "string" || result === undefined) return result;
  return (result?.status && result.content) ?? JSON.stringify(result);
}

export function messageFor(
  { id = "", name }: ToolCall,
  ending: Ending<Kept>,
  metadata?: ToolMessage["metadata"],
): ToolMessage {
  const about = { name, tool_call_id: id, metadata };
  if ("result" in ending) {
    const { result } = ending;
    const status = result?.status === "error" ? "error" : "success";
    const content = contentOf(result) ?? "";
    return new ToolMessage({ ...about, content, status, artifact: result?.artifact });
  }
  const { result, ...notice } = ending.notice;
  const content = JSON.stringify({ ...notice, result: contentOf(result) });
  const status = notice.askfirst === "succeeded" ? "success" : "error";
  return new ToolMessage({ ...about, content, status, artifact: result?.artifact });
}

export function messagesIn(state: unknown): BaseMessage[] {
  const messages: unknown = Array.isArray(state) ? state : Reflect.get(Object(state), "messages");
  return Array.isArray(messages) ? messages.filter((message) => message?.type) : [];
}

export const callsOf = (message: BaseMessage | undefined) =>
  (message && AIMessage.isInstance(message) && message.tool_calls) || [];

/** Where the message that made a call is, or -1. */
export function placeOf(messages: readonly BaseMessage[], callId: string): number {
  return messages.findLastIndex((message) => callsOf(message).some(({ id }) => id === callId));
}

export function earlierIn(messages: readonly BaseMessage[]): Earlier[] {
  return messages.flatMap((message): Earlier[] =>
    message.type === "human"
      ? [{ said: message.text }]
      : callsOf(message).map(({ name, id = "" }) => ({ called: name, id })),
  );
}

/** A call's result has a known id, so that it takes the place of the message that said "held". */
export function resultId(turn: BaseMessage | undefined, callId: string): string {
  return `askfirst:${turn?.id}:${callId}`;
}

export interface OpenCall {
  call: ToolCall;
  turn: BaseMessage;
  /** The id of its result message. */
  slot: string;
  /** Whether a message says that it is held. If not, it has no result at all. */
  hasStandIn: boolean;
}

/** The calls that have no outcome in the conversation. */
export function openCalls(messages: readonly BaseMessage[]): OpenCall[] {
  const open = new Map<string, OpenCall>();
  const latest = new Map<string, string>();
  for (const message of messages) {
    for (const call of callsOf(message)) {
      const slot = resultId(message, call.id ?? "");
      open.set(slot, { call, turn: message, slot, hasStandIn: false });
      latest.set(call.id ?? "", slot);
    }
    if (!ToolMessage.isInstance(message)) continue;
    const found = open.get(message.id ?? "") ?? open.get(latest.get(message.tool_call_id) ?? "");
    if (found && message.metadata?.askfirst === "held") found.hasStandIn = true;
    else if (found) open.delete(found.slot);
  }
  return [...open.values()];
}

/** What the tasks of an interrupted step left behind. */
export interface Interrupted {
  interrupts: GateInterrupt[];
  results: BaseMessage[];
}

const LOST =
  "The chat went on before this call's result was saved. It may have run, so check before you send it again.";

/** A result for each call of a held turn, since providers refuse a call that has none. */
export async function standIns(
  client: Client,
  messages: readonly BaseMessage[],
  { interrupts, results }: Interrupted,
): Promise<Map<BaseMessage, ToolMessage[]>> {
  const actions = new Map(interrupts.flatMap(({ actions = {} }) => Object.entries(actions)));
  const missing = openCalls(messages).filter(({ hasStandIn }) => !hasStandIn);
  const found = new Map<BaseMessage, ToolMessage[]>();
  for (const { slot, turn } of missing) if (actions.has(slot)) found.set(turn, []);

  for (const { call, slot, turn } of missing.filter(({ turn }) => found.has(turn))) {
    const id = actions.get(slot);
    let message = results.filter(ToolMessage.isInstance).find((r) => r.tool_call_id === call.id);
    if (!message && id !== undefined) {
      const action = await client.get(id);
      const metadata = isOpen(action.state) ? { askfirst: "held" } : undefined;
      message = messageFor(call, endingSoFar(action), metadata);
    }
    message ??= messageFor(call, { result: { content: LOST, status: "error" } });
    message._updateId(slot);
    found.get(turn)?.push(message);
  }
  return found;
}
