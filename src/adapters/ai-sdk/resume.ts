import type { ModelMessage, ToolApprovalResponse, ToolResultPart, ToolSet } from "ai";
import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import { countdown, type ResumeOptions, type Resumption } from "../resumption.ts";
import { endedNote } from "../turn.ts";
import { type OpenCall, openCalls, withResults } from "./history.ts";

export interface Execution {
  toolCallId: string;
  messages: ModelMessage[];
  abortSignal?: AbortSignal | undefined;
  experimental_context?: unknown;
  context?: unknown;
}

export interface Found {
  action: Action;
  /** Whether the SDK, which parses an approved call again, would arrive at the same input. */
  canWake: boolean;
  /** Runs the call if it is approved, and gives what the model is to read. */
  settle(): Promise<ToolResultPart["output"]>;
}

export type Find = (
  call: OpenCall,
  execution: Execution,
  wait: number,
) => Promise<Found | undefined>;

/** By `needsApproval`, which survives a copy of the tool. */
export const gatedTools = new WeakMap<object, Find>();

export interface AiSdkResumeOptions extends ResumeOptions {
  /** Version 6: the run's context, for the options' functions and for a call that runs early. */
  experimental_context?: unknown;
  /** Version 7: the same, by tool. */
  toolsContext?: Record<string, unknown> | undefined;
}

/**
 * Brings a conversation's held calls up to date from the gate's record, in any process. If the user
 * has written since, a call that still waits gets a result that says so, and the chat goes on. An
 * approved call that the SDK cannot go on from yet runs here, before its approval lapses.
 *
 * @example
 * const { input } = await resume(tools, savedMessages);
 * if (input) await generateText({ model, tools, messages: input });
 */
export async function resume(
  tools: ToolSet,
  messages: readonly ModelMessage[],
  options: AiSdkResumeOptions = {},
): Promise<Resumption<ModelMessage[]>> {
  const { experimental_context, toolsContext } = options;
  const left = countdown(options.wait);
  const calls = await Promise.all(
    openCalls(messages).map(async (call) => {
      const needsApproval = tools[call.tool]?.needsApproval;
      const find = typeof needsApproval === "function" ? gatedTools.get(needsApproval) : undefined;
      const execution = {
        toolCallId: call.id,
        messages: [...messages],
        experimental_context,
        context: toolsContext?.[call.tool],
      };
      return { call, found: call.denied ? undefined : await find?.(call, execution, left()) };
    }),
  );
  const held = calls.flatMap(({ call, found }) => (found ? [{ call, ...found }] : []));
  const waiting = held.filter(({ action }) => action.state === "pending");
  const pending = [...new Map(waiting.map(({ action }) => [action.id, action])).values()];

  // The SDK goes on only when every call of the last turn has an answer.
  const paused = calls.filter(({ call }) => call.approvalId !== undefined);
  const isStuck = paused.some(({ call, found }) =>
    found ? found.action.state === "pending" : !call.answered,
  );
  if (isStuck) {
    await Promise.all(held.map(({ action, settle }) => action.state === "approved" && settle()));
    return { input: undefined, pending };
  }

  const toWake = held.filter(({ call, canWake }) => call.approvalId !== undefined && canWake);
  const toSettle = held.filter((each) => !toWake.includes(each));
  const results = await Promise.all(
    toSettle.map(async ({ call, settle }) => ({ call, output: await settle() })),
  );
  const input = withResults(messages, results);
  const stillOpen = openCalls(input).map(({ action }) => action);
  const ended = toSettle.filter(
    ({ action }) => !isOpen(action.state) || !stillOpen.includes(action.id),
  );
  const last = input.at(-1);
  const hasWritten = last?.role === "user" && held.length > 0;
  if (paused.length === 0 && ended.length === 0 && !hasWritten) {
    return { input: undefined, pending };
  }

  // A refusal is "approved" too: that only wakes `execute`, which gives the model the reason.
  const answers = toWake.flatMap(({ call: { approvalId, answered } }): ToolApprovalResponse[] =>
    approvalId && !answered ? [{ type: "tool-approval-response", approvalId, approved: true }] : [],
  );
  // The SDK reads answers from the last message alone.
  if (last?.role === "tool")
    input.splice(-1, 1, { ...last, content: [...last.content, ...answers] });
  else if (answers.length > 0) input.push({ role: "tool", content: answers });
  else if (last?.role === "assistant") {
    input.push({ role: "user", content: endedNote(ended.map(({ call }) => call.tool)) });
  }
  return { input, pending };
}
