import { AsyncLocalStorage } from "node:async_hooks";
import { hash } from "node:crypto";
import {
  type AgentInputItem,
  type RunContext,
  Runner,
  RunState,
  type Session,
} from "@openai/agents";
import { batonOf, leave } from "../conversation.ts";
import { running } from "../current-call.ts";
import { saysNotRun } from "../notice.ts";
import { type Heard, secondHand } from "../told.ts";
import { type AnyAgent, remember, remembered } from "./runs.ts";

const SLOT = "conversation";

type Result = { history: AgentInputItem[]; interruptions?: unknown[]; completed?: Promise<void> };
type Options = { conversationId?: string; previousResponseId?: string; session?: Session };
type Run = (this: Runner, agent: AnyAgent, input: unknown, options?: Options) => Promise<Result>;

/** What the model has read in one `run()`. */
class Reading {
  /** The run is inside another, so a model wrote its input. */
  readonly #isNested = readings.getStore() !== undefined || running.getStore() !== undefined;
  readonly #history: Heard[] = [];
  readonly #tools = new Set<string | undefined>();
  #said: Set<string> | undefined;
  #input: readonly AgentInputItem[] = [];
  conversation: string | undefined;
  session: Session | undefined;

  get history(): Heard[] {
    const history = [...this.#history, ...[...this.#tools].map((read) => ({ read }))];
    return this.#isNested ? secondHand(history) : history;
  }

  /** The gate heard the user before the pause, and a handoff may have rewritten the input since. */
  resumed(context: RunContext, items: readonly AgentInputItem[]): void {
    const steps = items.flatMap(stepsOf);
    this.#said = new Set(steps.flatMap((step) => ("said" in step ? step.said : [])));
    for (const step of steps) if ("read" in step) this.saw(step.read);
    if (!this.#isNested) this.conversation ??= remembered(context, SLOT);
  }

  /** Only the first agent's input is the user's. A handoff's filter may put anything in the next. */
  started(agent: AnyAgent, items: readonly AgentInputItem[]): void {
    const isFirst = this.#said === undefined;
    this.#said ??= new Set();
    for (const step of items.flatMap(stepsOf)) {
      if ("read" in step) this.saw(step.read);
      else if (isFirst) {
        this.#history.push(step);
        this.#said.add(step.said);
      } else if (!this.#said.has(step.said)) this.saw(undefined);
    }
    // The provider runs these inside a turn, and nothing says when.
    for (const { type, name } of agent.tools) if (type === "hosted_tool") this.saw(name);
    if (isFirst) this.#input = items;
  }

  async conversationFor(context: RunContext, agent: AnyAgent | undefined): Promise<string> {
    const ofSession = await this.session?.getSessionId();
    this.conversation ??= ofSession ?? batonOf(this, () => marksIn(this.#input)).conversation;
    if (agent && !this.#isNested) remember(context, agent, SLOT, this.conversation);
    return this.conversation;
  }

  saw(tool: string | undefined): void {
    this.#tools.add(tool);
  }

  ended({ history, interruptions = [] }: Result): void {
    if (!this.conversation || this.session || this.#isNested || interruptions.length > 0) return;
    const mark = marksIn(history).at(-1);
    const baton = { conversation: this.conversation, marks: [], isTaken: false };
    if (mark) leave(baton, mark);
  }
}

export const readings = new AsyncLocalStorage<Reading>();

const watched = new WeakSet<Runner>();
let isWatching = false;

/** A tool is shown nothing of its conversation, so every run is followed from its start. */
export function watchRuns(isGated: (tool: object) => boolean): void {
  if (isWatching) return;
  isWatching = true;
  const runners = Runner.prototype as unknown as { run: Run };
  const { run } = runners;
  runners.run = async function (agent, input, options) {
    if (!watched.has(this)) listenTo(this, isGated);
    const reading = new Reading();
    const { conversationId, previousResponseId } = options ?? {};
    // The provider holds the earlier turns, whatever they were.
    if (conversationId ?? previousResponseId) reading.saw(undefined);
    if (input instanceof RunState) reading.resumed(input._context, input.history);
    reading.conversation ??= conversationId;
    reading.session = options?.session;
    const result = await readings.run(reading, () => run.call(this, agent, input, options));
    const end = () => reading.ended(result);
    if (result.completed) result.completed.then(end, () => {});
    else end();
    return result;
  };
}

function listenTo(runner: Runner, isGated: (tool: object) => boolean): void {
  watched.add(runner);
  runner.on("agent_start", (_context, agent, items = []) => {
    readings.getStore()?.started(agent, items);
  });
  runner.on("agent_tool_start", (_context, _agent, tool) => {
    if (!isGated(tool)) readings.getStore()?.saw(tool.name);
  });
}

/** What the SDK itself answers to a handoff. */
const HANDED_OFF = /^\{"assistant":"[^"]{1,100}"\}$/;
const MODELS_OWN = /^(?:reasoning|(?!hosted_tool).*_call)$/;

function stepsOf(item: AgentInputItem): Heard[] {
  if ("role" in item) {
    if (item.role !== "user") return [];
    if (typeof item.content === "string") return [{ said: item.content }];
    const texts = item.content.flatMap((part) => (part.type === "input_text" ? part.text : []));
    return [{ said: texts.join("\n") }];
  }
  if (item.type === "function_call_result") {
    const text: unknown = Reflect.get(Object(item.output), "text") ?? item.output;
    const isHandoff = item.name.startsWith("transfer_to_") && HANDED_OFF.test(String(text));
    return isHandoff || saysNotRun(item.name, text) ? [] : [{ read: item.name }];
  }
  if (MODELS_OWN.test(item.type ?? "")) return [];
  return [{ read: item.type === "hosted_tool_call" ? item.name : undefined }];
}

/** Each stands for all that was said and returned up to one item. */
function marksIn(items: readonly AgentInputItem[]): string[] {
  let digest = "";
  return items.flatMap((item) => {
    const read = item.type === "function_call_result" ? [item.callId, item.output] : stepsOf(item);
    if (read.length === 0) return [];
    digest = hash("sha256", JSON.stringify([digest, read]), "base64url");
    return [digest];
  });
}
