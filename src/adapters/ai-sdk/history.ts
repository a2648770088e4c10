import type { ModelMessage, ToolResultPart } from "ai";
import { isNotice } from "../notice.ts";
import type { Earlier } from "../turn.ts";
import { textOf } from "./origins.ts";

export interface OpenCall {
  id: string;
  tool: string;
  /** After the schema, and through JSON if the history was saved. */
  input: unknown;
  /** What the model sent, if the SDK kept it because the schema changed it. */
  sent: unknown;
  /** Where the message that made the call is. */
  at: number;
  /** Its request for approval, while the SDK can still go on from that. */
  approvalId: string | undefined;
  /** The action that its result names, if that result only says that it is held. */
  action: string | undefined;
  /** The last message of its turn answers it. That wakes the call and proves nothing. */
  answered: boolean;
  denied: boolean;
}

/** The calls that asked for approval and have no outcome yet, oldest first. */
export function openCalls(messages: readonly ModelMessage[]): OpenCall[] {
  return messages.flatMap((_, at) => openCallsAt(messages, at));
}

/** Those of the last turn, if it ends the history. */
export function pausedCalls(messages: readonly ModelMessage[]): OpenCall[] {
  const at = messages.findLastIndex(({ role }) => role !== "tool");
  return openCallsAt(messages, at).filter(({ approvalId }) => approvalId !== undefined);
}

function openCallsAt(messages: readonly ModelMessage[], at: number): OpenCall[] {
  const turn = messages[at];
  if (turn?.role !== "assistant" || typeof turn.content === "string") return [];
  const end = endOfTurn(messages, at);
  const after = messages.slice(at + 1, end).filter((message) => message.role === "tool");
  const results = after.flatMap(({ content }) => content).filter((p) => p.type === "tool-result");
  const answers = after.at(-1)?.content.filter((part) => part.type === "tool-approval-response");
  const requests = turn.content.filter((part) => part.type === "tool-approval-request");

  return turn.content
    .filter((part) => part.type === "tool-call")
    .flatMap(({ toolCallId: id, toolName: tool, input }) => {
      const request = requests.find(({ toolCallId }) => toolCallId === id);
      const result = results.find(({ toolCallId }) => toolCallId === id);
      const action = result && heldActionIn(result.output);
      if (result ? action === undefined : !request) return [];
      const answer = answers?.find((part) => part.approvalId === request?.approvalId);
      const state = { answered: answer !== undefined, denied: answer?.approved === false };
      const approvalId = !result && end === messages.length ? request?.approvalId : undefined;
      const sent = request && "inputSchemaInput" in request ? request.inputSchemaInput : undefined;
      return [{ id, tool, input, sent, at, approvalId, action, ...state }];
    });
}

function endOfTurn(messages: readonly ModelMessage[], at: number): number {
  let end = at + 1;
  while (messages[end]?.role === "tool") end++;
  return end;
}

function heldActionIn(output: ToolResultPart["output"]): string | undefined {
  if (!("value" in output)) return undefined;
  const { value } = output;
  if (typeof value === "string") {
    return /^\{"askfirst":"(?:pending|approved|running)","id":"(\w+)"/.exec(value)?.[1];
  }
  const isOpen = isNotice(value) && ["pending", "approved", "running"].includes(value.askfirst);
  return isOpen ? value.id : undefined;
}

/** The history with each result right after its call, in the place of any earlier one. */
export function withResults(
  messages: readonly ModelMessage[],
  results: readonly { call: OpenCall; output: ToolResultPart["output"] }[],
): ModelMessage[] {
  const history = [...messages];
  for (const { call, output } of results.toSorted((one, other) => other.call.at - one.call.at)) {
    const { id: toolCallId, tool: toolName, at } = call;
    const end = endOfTurn(history, at);
    const turn = history.slice(at + 1, end).filter((message) => message.role === "tool");
    const others = turn
      .flatMap(({ content }) => content)
      .filter((part) => part.type !== "tool-result" || part.toolCallId !== toolCallId);
    const content = [...others, { type: "tool-result" as const, toolCallId, toolName, output }];
    history.splice(at + 1, turn.length, { ...turn.at(-1), role: "tool", content });
  }
  return history;
}

export function earlierIn(messages: readonly ModelMessage[]): Earlier[] {
  return messages.flatMap((message): Earlier[] => {
    if (message.role === "user") return [{ said: textOf(message, "") }];
    if (message.role !== "assistant" || typeof message.content === "string") return [];
    const calls = message.content.filter((part) => part.type === "tool-call");
    return calls.map(({ toolName, toolCallId }) => ({ called: toolName, id: toolCallId }));
  });
}
