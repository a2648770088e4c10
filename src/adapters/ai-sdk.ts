// Only types come from the SDK, so one file serves versions 6 and 7.
import { isDeepStrictEqual } from "node:util";
import type { InferToolOutput, JSONValue, Tool, ToolResultPart, ToolSet } from "ai";
import { isOpen } from "../actions/state.ts";
import type { Client } from "../client/client.ts";
import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { earlierIn, type OpenCall, pausedCalls } from "./ai-sdk/history.ts";
import { heardIn, markOf, marksIn, watchGenerations } from "./ai-sdk/origins.ts";
import { hasForm, inFormOf } from "./ai-sdk/provider-tools.ts";
import { type Execution, gatedTools } from "./ai-sdk/resume.ts";
import { type Baton, batonOf, leave } from "./conversation.ts";
import {
  type AdapterOptions,
  type Ending,
  endingSoFar,
  type FrameworkCall,
  GatedCalls,
} from "./gated-call.ts";
import { isNotice, type Notice } from "./notice.ts";
import { inputFor, isSame, judged, type Parse } from "./parsed-input.ts";
import type { ResumeOptions, Resumption } from "./resumption.ts";
import { turnOf } from "./turn.ts";

export { type AiSdkResumeOptions, resume } from "./ai-sdk/resume.ts";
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
  watchGenerations();
  const gated = Object.entries(tools).map(([name, tool]) => [name, gateTool(calls, name, tool)]);
  return Object.fromEntries(gated);
}

interface Call extends FrameworkCall<unknown> {
  /** Lets the step that reads this output go on in the call's conversation. */
  mark(output: () => Promise<ModelOutput | undefined>): Promise<void>;
}

function gateTool(calls: GatedCalls<unknown>, name: string, tool: Tool) {
  const { execute } = tool;
  if (!execute) throw unfit(name, "has no execute. Pass it beside the gated tools.");
  if (tool.needsApproval) throw unfit(name, "has needsApproval. Remove it: the policy decides.");
  const parse = parserOf(tool);
  const toModelOutput = withNotices(tool);

  const resumed = ({ messages = [], toolCallId }: Execution) =>
    pausedCalls(messages).find(({ id }) => id === toolCallId);

  // A resumed call gets the whole history, and a new one only what came before it.
  const callOf = (args: unknown, execution: Execution, open?: OpenCall): Call => {
    const { toolCallId: id, messages = [] } = execution;
    const before = messages.slice(0, open?.at);
    let baton: Baton | undefined;
    return {
      tool: name,
      args,
      id,
      turn: turnOf(id, earlierIn(before)),
      history: heardIn(before),
      conversation() {
        // A resumed call has its conversation already, and must not take the next step's.
        if (!open) baton ??= batonOf(messages, () => marksIn(messages));
        return baton?.conversation;
      },
      async mark(output) {
        if (baton) leave(baton, await markOf(before, id, output));
      },
      context: execution.context ?? execution.experimental_context,
      signal: execution.abortSignal,
    };
  };

  const outputOf = (ending: Ending<unknown>) =>
    "result" in ending ? ending.result : inFormOf(tool, ending.notice);

  const run = async (
    value: unknown,
    execution: Execution,
    open: OpenCall | undefined,
    emit?: (output: unknown) => void,
  ) => {
    const call = callOf(value, execution, open);
    const ending = await calls.run(call, async (stored, { signal }) => {
      const input = await inputFor(stored, { sent: open?.sent ?? value, value }, parse);
      const options = { ...execution, abortSignal: signal } as Parameters<typeof execute>[1];
      const output = execute.call(tool, input.value, options);
      if (!isAsyncIterable(output)) return output;
      let last: unknown;
      for await (last of output) emit?.(last);
      return last;
    });
    const output = outputOf(ending);
    const read = () => toModelOutput({ toolCallId: call.id, input: value, output });
    // The SDK meets the same fault, and reports it.
    await call.mark(read).catch(() => {});
    return output;
  };

  // Version 6 asks again on a resume, and denies an approved call that no longer needs approval.
  const needsApproval = async (input: unknown, execution: Execution) => {
    const open = resumed(execution);
    if (open?.answered) return true;
    const call = callOf(input, execution, open);
    const pauses = await calls.mustPause(call);
    if (pauses) await call.mark(async () => undefined);
    return pauses;
  };

  gatedTools.set(needsApproval, async (open, execution, wait) => {
    // Saving a history turns a Date into text, which the function must not get.
    const again = await parse(judged(open.sent ?? open.input));
    const value =
      again && isSame(judged(again.value), judged(open.input)) ? again.value : open.input;
    const named =
      open.action === undefined ? undefined : await calls.named(open.action, name, wait);
    if (open.action !== undefined && !named) return undefined;
    const action = named ?? (await calls.look(callOf(value, execution, open), wait));
    // The gate did not ask, so the pause is the application's own, and so is the answer.
    if (!named && action.state === "approved" && action.quorum === 0) return undefined;
    return {
      action,
      canWake: open.sent === undefined || isDeepStrictEqual(again?.value, open.input),
      async settle() {
        const mayRun = isOpen(action.state) && action.state !== "pending";
        const output = mayRun ? await run(value, execution, open) : outputOf(endingSoFar(action));
        return toModelOutput({ toolCallId: open.id, input: value, output });
      },
    };
  });

  const streams = Object.prototype.toString.call(execute) === "[object AsyncGeneratorFunction]";
  return {
    ...tool,
    needsApproval,
    execute: (input: unknown, execution: Execution) =>
      streams
        ? streamed((emit) => run(input, execution, resumed(execution), emit))
        : run(input, execution, resumed(execution)),
    // A notice would fail it when stored messages are validated.
    outputSchema: undefined,
    toModelOutput: tool.toModelOutput || tool.type === "provider" ? toModelOutput : undefined,
  };
}

function parserOf({ inputSchema }: Tool): Parse {
  return async (sent) => {
    const schema = typeof inputSchema === "function" ? inputSchema() : inputSchema;
    if ("~standard" in schema) {
      const parsed = await schema["~standard"].validate(sent);
      return parsed.issues ? undefined : parsed;
    }
    const parsed = (await schema.validate?.(sent)) ?? { success: true, value: sent };
    return parsed.success ? parsed : undefined;
  };
}

type ModelOutput = ToolResultPart["output"];

function withNotices(tool: Tool) {
  return async (options: { toolCallId: string; input: unknown; output: unknown }) => {
    const { output } = options;
    const converted = (own: unknown) => tool.toModelOutput?.({ ...options, output: own });
    if (!isNotice(output)) return (await converted(output)) ?? asItIs(output);
    // A provider checks JSON against its tool's output schema, and passes text on unchecked.
    const hasSchema = tool.type === "provider" && tool.outputSchema !== undefined;
    if (hasForm(tool) || !(hasSchema || tool.toModelOutput)) return asItIs(output);
    // The tool's own conversion may be what keeps part of a result from the model.
    const result =
      "result" in output ? ((await converted(output.result)) ?? output.result) : undefined;
    return asItIs(JSON.stringify({ ...output, result }));
  };
}

/** What the SDK gives the model for a tool with no `toModelOutput`. */
function asItIs(output: unknown): ModelOutput {
  if (typeof output === "string") return { type: "text", value: output };
  return { type: "json", value: (output ?? null) as JSONValue };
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
