import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import { ToolInputParsingException } from "@langchain/core/tools";
import { Validator } from "@langchain/core/utils/json_schema";
import { interopSafeParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { type Command, interrupt, isGraphBubbleUp } from "@langchain/langgraph";
import { NoEffectError } from "../../client/outcome.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import { returnedIn } from "../content.ts";
import type { Ending, GatedCalls } from "../gated-call.ts";
import type { Notice } from "../notice.ts";
import { inputFor, type ParsedInput } from "../parsed-input.ts";
import { isRandomId, turnOf } from "../turn.ts";
import {
  earlierIn,
  type GateInterrupt,
  type Kept,
  messageFor,
  messagesIn,
  placeOf,
  resultId,
} from "./history.ts";
import { conversationOf, heardIn } from "./origins.ts";

export type Output = ToolMessage | Command;
export type Config = RunnableConfig & { context?: unknown; state?: unknown };

export interface Invokable {
  name: string;
  schema?: unknown;
  invoke(input: ToolCall, config?: RunnableConfig): Promise<Output>;
  _call?(input: unknown, ...rest: unknown[]): unknown;
}

export interface Attempt {
  output: Output;
  /** Set if the call is held, and so the graph is to be interrupted. */
  pause?: GateInterrupt | undefined;
}

export interface Settled {
  slot: string;
  ending: Ending<Kept>;
  output: Output;
}

/** Carries out a granted call. `input` is what the tool must get for the stored arguments. */
export type Runner = typeof invokeOn;

interface SettleOptions {
  run?: Runner;
  /** Tells a further action for one tool call from the first. */
  variant?: string | undefined;
}

/** The calls in hand, by the task that made them. A `ToolNode` runs a whole turn as one task. */
const inHand = new Map<string, Set<Promise<Settled>>>();

/** Waits for a call to settle and, if it is held, for the other calls of its task. */
export async function attempt(settled: Promise<Settled>, given: Config = {}): Promise<Attempt> {
  const { thread_id: thread, checkpoint_ns: namespace } = ensureConfig(given).configurable ?? {};
  const task = JSON.stringify([thread, namespace]);
  const siblings = inHand.get(task) ?? new Set();
  inHand.set(task, siblings.add(settled));
  const all = Promise.resolve().then(() => Promise.allSettled(siblings));
  all.then(() => inHand.get(task) === siblings && inHand.delete(task));

  const { ending, output } = await settled;
  // An interrupt ends the task at once, and would leave a sibling running and unreported.
  return {
    output,
    pause: "pending" in ending && ending.pending ? interruptOf(await all) : undefined,
  };
}

/** Parses a call as the tool would, puts the result to the gate, and runs the tool on just that. */
export async function settle<Context>(
  calls: GatedCalls<Context>,
  wait: number | string | undefined,
  tool: Invokable,
  toolCall: ToolCall,
  given: Config = {},
  { run = invokeOn, variant }: SettleOptions = {},
): Promise<Settled> {
  const { id, args: sent } = toolCall;
  if (typeof id !== "string" || sent === undefined) {
    const message = `Invoke ${quote(tool.name)} with the whole tool call. Without its id, a replayed node would run it again.`;
    throw new AskfirstError("invalid_request", message);
  }
  const config: Config = ensureConfig(given);
  const { thread_id: threadId, checkpoint_ns: namespace } = config.configurable ?? {};
  const thread = threadId === undefined ? undefined : String(threadId);
  const messages = messagesIn(
    config.state ?? config.configurable?.__pregel_scratchpad?.currentTaskInput,
  );
  const at = placeOf(messages, id);
  // A task's namespace is the same when it is replayed, and differs from turn to turn.
  const ofTask = isRandomId(id) ? undefined : namespace;
  const turn = at < 0 ? ofTask : turnOf(id, earlierIn(messages.slice(0, at)));
  const slot = resultId(messages[at], id);

  let output: Output | undefined;
  let ownPause: unknown;
  const input = { sent, value: await parsed(tool, sent) };
  const handler = async (stored: Json, { signal }: { signal: AbortSignal }) => {
    const granted = await inputFor(stored, input, (edit) =>
      parsed(tool, edit).then(
        (value) => ({ value }),
        () => undefined,
      ),
    );
    try {
      output = await run(tool, toolCall, granted, stored, { ...given, signal });
    } catch (error) {
      if (isGraphBubbleUp(error)) ownPause = error;
      throw error;
    }
    if (!ToolMessage.isInstance(output)) return undefined;
    // Such a message may come from half way through an effect, as a thrown error may.
    if (output.status === "error") throw new Error(output.text);
    return { content: output.content, artifact: output.artifact, status: output.status };
  };
  const call = { tool: tool.name, args: input.value, sent, turn, thread, signal: config.signal };
  const read = at < 0 ? messages : messages.slice(0, at + 1);
  const origins = {
    history: await heardIn(read, config),
    conversation: () => conversationOf(at < 0 ? [] : read),
    returned: (kept: unknown) => returnedIn((kept as JsonObject | undefined)?.content),
  };
  const ending = await calls.run<Kept>(
    {
      ...call,
      ...origins,
      id: variant ? `${id}\n${variant}` : id,
      context: config.context as Context,
    },
    handler,
    wait,
  );
  if (ownPause) throw ownPause;
  const named = { ...toolCall, name: tool.name };
  if (!output) output = messageFor(named, ending);
  else if ("notice" in ending) output = withNotice(named, output, ending.notice);
  if (ToolMessage.isInstance(output) && messages[at]?.id) output._updateId(slot);
  return { slot, ending, output };
}

/** What the tool returned, with the gate's word that it ran as edited or may not have finished. */
function withNotice(call: ToolCall, output: Output, notice: Notice<Kept>): Output {
  if (ToolMessage.isInstance(output)) {
    const error = output.status === "error" ? output.text : undefined;
    return messageFor(call, { notice: { ...notice, error } });
  }
  for (const message of messagesIn(output.update).filter(ToolMessage.isInstance)) {
    if (message.tool_call_id !== call.id) continue;
    const result = { content: message.content, status: "success" as const };
    message.content = messageFor(call, { notice: { ...notice, result } }).content;
  }
  return output;
}

/** Each return of `interrupt` is an earlier wake-up, and the gate has just said that the call waits. */
export function pauseOn(value: GateInterrupt): never {
  for (;;) interrupt(value);
}

export async function parsed({ schema }: Invokable, sent: unknown): Promise<unknown> {
  let problems: string[];
  if (isInteropZodSchema(schema)) {
    const result = await interopSafeParseAsync(schema, sent);
    if (result.success) return result.data;
    problems = result.error.issues.map((issue) => {
      const { path = [], message } = issue as { path?: PropertyKey[]; message: string };
      return `${path.map(String).join(".")}: ${message}`;
    });
  } else {
    const { valid, errors } = new Validator(schema ?? {}).validate(sent);
    if (valid) return sent;
    problems = errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
  }
  const message = ["Received tool input did not match expected schema", ...problems].join("\n");
  throw new ToolInputParsingException(message, JSON.stringify(sent));
}

export async function invokeOn(
  tool: Invokable,
  toolCall: ToolCall,
  { sent, value }: ParsedInput,
  stored: Json,
  config: RunnableConfig,
): Promise<Output> {
  const callWith = (args: unknown) => ({ ...toolCall, type: "tool_call", args }) as ToolCall;
  const { _call } = tool;
  if (_call) {
    // The tool's tracing and formatting stay, but nothing is parsed a second time.
    const run = (_: unknown, ...rest: unknown[]) => _call.call(tool, value, ...rest);
    const own = { schema: { value: {} }, _call: { value: run } };
    return Object.create(tool, own).invoke(callWith(stored), config);
  }
  if (sent === undefined) {
    throw new NoEffectError("The tool's schema would change the reviewer's arguments.");
  }
  return tool.invoke(callWith(sent), config).catch((error) => {
    throw error instanceof ToolInputParsingException ? new NoEffectError(messageOf(error)) : error;
  });
}

function interruptOf(results: PromiseSettledResult<Settled>[]): GateInterrupt {
  const settled = results.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
  const askfirst = settled.flatMap(({ ending }) => {
    if (!("pending" in ending && ending.pending)) return [];
    const { id, tool, summary, userMessage, url } = ending.pending;
    return [{ id, tool, summary, userMessage, url }];
  });
  const actions = settled.flatMap(({ slot, ending }) => {
    const id = "result" in ending ? ending.id : ending.notice.id;
    return id === undefined ? [] : [[slot, id]];
  });
  return { askfirst, actions: Object.fromEntries(actions) };
}
