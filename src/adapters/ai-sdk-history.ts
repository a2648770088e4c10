import type { ModelMessage } from "ai";

export interface PausedCall {
  id: string;
  tool: string;
  input: unknown;
  approvalId: string;
  /** The last message answers it. That wakes the call and proves nothing. */
  answered: boolean;
  denied: boolean;
}

/** The calls of the last turn that asked for approval and have no result, if it ends the history. */
export function pausedCalls(messages: readonly ModelMessage[]): PausedCall[] {
  const at = messages.findLastIndex(({ role }) => role !== "tool");
  const turn = messages[at];
  if (turn?.role !== "assistant" || typeof turn.content === "string") return [];
  const parts = turn.content;
  const after = messages.slice(at + 1).filter((message) => message.role === "tool");
  const results = after.flatMap(({ content }) => content).filter((p) => p.type === "tool-result");
  const answers = after.at(-1)?.content.filter((part) => part.type === "tool-approval-response");
  const calls = parts.filter((part) => part.type === "tool-call");

  return parts
    .filter((part) => part.type === "tool-approval-request")
    .flatMap(({ approvalId, toolCallId: id }) => {
      const call = calls.find(({ toolCallId }) => toolCallId === id);
      if (!call || results.some(({ toolCallId }) => toolCallId === id)) return [];
      const answer = answers?.find((part) => part.approvalId === approvalId);
      const state = { answered: answer !== undefined, denied: answer?.approved === false };
      return [{ id, tool: call.toolName, input: call.input, approvalId, ...state }];
    });
}
