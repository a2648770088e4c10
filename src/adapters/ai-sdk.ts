// Only types come from the SDK, so one file serves versions 6 and 7.
import type { InferToolOutput, ModelMessage, Tool, ToolApprovalResponse, ToolSet } from "ai";
import type { Action } from "../actions/action.ts";
import type { Client } from "../client/client.ts";
import { NoEffectError } from "../client/outcome.ts";
import { AskfirstError } from "../fault.ts";
import { canonical } from "../json/canonical.ts";
import { quote } from "../json/quote.ts";
import { snapshot } from "../json/snapshot.ts";
import type { Json } from "../json/value.ts";
import { pausedCalls } from "./ai-sdk-history.ts";
import { type AdapterOptions, type FrameworkCall, GatedCalls } from "./gated-call.ts";
import { isNotice, type Notice } from "./notice.ts";
import { countdown, type ResumeOptions, type Resumption } from "./resumption.ts";

export { currentCall } from "./current-call.ts";
export type { ToolCall } from "./gated-call.ts";
export type { AdapterOptions, Notice, ResumeOptions, Resumption };
export { isNotice };

type Gated<Own> = Own extends { execute?: (input: infer Input, options: infer Options) => unknown }
  ? Omit<Own, "execute" | "outputSchema" | "toModelOutput"> & {
      execute: (
        input: Input,
        options: Options,
      ) => PromiseLike<OutputOf<Own> | Notice<OutputOf<Own>>>;
    }
  : never;

type OutputOf<Own> = Own extends Tool ? InferToolOutput<Own> : never;

/** The same tools and inputs. An output is the tool's own, or a `Notice`. */
export type GatedTools<Tools extends ToolSet> = { [Name in keyof Tools]: Gated<Tools[Name]> };

interface Execution {
  toolCallId: string;
  messages: ModelMessage[];
  abortSignal?: AbortSignal | undefined;
  experimental_context?: unknown;
  context?: unknown;
}

interface Held {
  look(input: unknown, execution: Execution, wait: number): Promise<Action>;
  run(input: unknown, execution: Execution): Promise<unknown>;
}

/** By `needsApproval`, which survives a copy of the tool. */
const gatedTools = new WeakMap<object, Held>();

/**
 * Puts every tool of a set behind the gate. A call that asks pauses with an approval request.
 *
 * @example
 * await generateText({ model, messages, tools: gateTools(agent, tools, { run: chatId }) });
 */
export function gateTools<Tools extends ToolSet>(
  client: Client,
  tools: Tools,
  options: AdapterOptions = {},
): GatedTools<Tools> {
  const calls = new GatedCalls(client, options);
  const gated = Object.entries(tools).map(([name, tool]) => [name, gateTool(calls, name, tool)]);
  return Object.fromEntries(gated);
}

function gateTool(calls: GatedCalls<unknown>, name: string, tool: Tool) {
  const { execute, toModelOutput } = tool;
  if (!execute) throw unfit(name, "has no execute. Pass it beside the gated tools.");
  if (tool.needsApproval) throw unfit(name, "has needsApproval. Remove it: the policy decides.");

  const callOf = (args: unknown, execution: Execution): FrameworkCall<unknown> => ({
    tool: name,
    args,
    id: execution.toolCallId,
    context: execution.context ?? execution.experimental_context,
    signal: execution.abortSignal,
  });

  const run = async (input: unknown, execution: Execution, emit?: (output: unknown) => void) => {
    const ending = await calls.run(callOf(input, execution), async (stored, { signal }) => {
      const args = await inputFor(tool, input, stored);
      const output = execute.call(tool, args, { ...execution, abortSignal: signal } as Parameters<
        typeof execute
      >[1]);
      if (!isAsyncIterable(output)) return output;
      let last: unknown;
      for await (last of output) emit?.(last);
      return last;
    });
    return "result" in ending ? ending.result : ending.notice;
  };

  // Version 6 asks again on a resume, and denies an approved call that no longer needs approval.
  const needsApproval = (input: unknown, execution: Execution) =>
    pausedCalls(execution.messages).some(
      (call) => call.answered && call.id === execution.toolCallId,
    ) || calls.mustPause(callOf(input, execution));
  gatedTools.set(needsApproval, {
    look: (input, execution, wait) => calls.look(callOf(input, execution), wait),
    run,
  });

  const streams = Object.prototype.toString.call(execute) === "[object AsyncGeneratorFunction]";
  return {
    ...tool,
    needsApproval,
    execute: (input: unknown, execution: Execution) =>
      streams ? streamed((emit) => run(input, execution, emit)) : run(input, execution),
    // A notice would fail it when stored messages are validated.
    outputSchema: undefined,
    toModelOutput: toModelOutput && withNotices(toModelOutput.bind(tool)),
  };
}

/** The SDK's parsed input, which may hold a Date, if it still reads as the stored arguments. */
async function inputFor({ inputSchema }: Tool, input: unknown, stored: Json): Promise<unknown> {
  if (canonical(snapshot(input ?? {})) === canonical(stored)) return input;
  const schema = typeof inputSchema === "function" ? inputSchema() : inputSchema;
  const fits =
    "~standard" in schema
      ? !(await schema["~standard"].validate(stored)).issues
      : (await schema.validate?.(stored))?.success !== false;
  if (!fits) throw new NoEffectError("The reviewer's arguments do not fit the tool's schema.");
  return stored;
}

function withNotices(own: NonNullable<Tool["toModelOutput"]>): Tool["toModelOutput"] {
  return async (options) => {
    const output: unknown = options.output;
    if (!isNotice(output)) return own(options);
    // The tool's own conversion may be what keeps part of a result from the model.
    const result =
      "result" in output ? await own({ ...options, output: output.result }) : undefined;
    return { type: "text", value: JSON.stringify({ ...output, result }) };
  };
}

/** The tool's preliminary outputs as they come, and then the gate's last word if it differs. */
async function* streamed(run: (emit: (output: unknown) => void) => Promise<unknown>) {
  const outputs = new TransformStream<unknown, unknown>();
  const writer = outputs.writable.getWriter();
  // If the reader has left, the tool still runs to its end and is reported.
  const ignore = () => {};
  const ended = run((output) => writer.write(output).catch(ignore));
  ended.catch(ignore).then(() => writer.close().catch(ignore));
  let last: unknown;
  for await (last of outputs.readable) yield last;
  const final = await ended;
  if (final !== last) yield final;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}

function unfit(name: string, problem: string): AskfirstError {
  return new AskfirstError("invalid_request", `The tool ${quote(name)} ${problem}`);
}

export interface AiSdkResumeOptions extends ResumeOptions {
  /** Version 6: the run's context, for the options' functions and for a call that runs early. */
  experimental_context?: unknown;
  /** Version 7: the same, by tool. */
  toolsContext?: Record<string, unknown> | undefined;
}

/**
 * Answers a paused conversation's approval requests from the gate's record, in any process. The
 * SDK goes on only when every call of the turn has an answer. Until then an approved call runs
 * here, before its approval lapses, and the model gets its stored result later.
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
  const paused = pausedCalls(messages);
  const found = await Promise.all(
    paused.map(async (call) => {
      const needsApproval = tools[call.tool]?.needsApproval;
      const held = typeof needsApproval === "function" ? gatedTools.get(needsApproval) : undefined;
      if (!held || call.denied) return { call };
      const context = toolsContext?.[call.tool];
      const execution = {
        toolCallId: call.id,
        messages: [...messages],
        experimental_context,
        context,
      };
      const action = await held.look(call.input, execution, left());
      // The gate did not ask, so the pause is the application's own, and so is the answer.
      if (action.state === "approved" && action.quorum === 0) return { call };
      return { call, action, run: () => held.run(call.input, execution) };
    }),
  );

  const pending = found.flatMap(({ action }) => (action?.state === "pending" ? [action] : []));
  if (pending.length > 0 || found.some(({ call, action }) => !action && !call.answered)) {
    await Promise.all(found.map(({ action, run }) => action?.state === "approved" && run?.()));
    return { input: undefined, pending };
  }
  if (paused.length === 0) return { input: undefined, pending };

  // A refusal is "approved" too: that only wakes `execute`, which gives the model the reason.
  const answers = paused
    .filter(({ answered }) => !answered)
    .map(
      ({ approvalId }): ToolApprovalResponse => ({
        type: "tool-approval-response",
        approvalId,
        approved: true,
      }),
    );
  // The SDK reads answers from the last message alone.
  const last = messages.at(-1);
  const input: ModelMessage[] =
    last?.role === "tool"
      ? [...messages.slice(0, -1), { ...last, content: [...last.content, ...answers] }]
      : [...messages, { role: "tool", content: answers }];
  return { input, pending };
}
