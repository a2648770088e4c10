import { AsyncLocalStorage } from "node:async_hooks";
import { isDeepStrictEqual } from "node:util";
import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { NoEffectError } from "../../client/outcome.ts";
import type { GatedCalls } from "../gated-call.ts";
import { judged } from "../parsed-input.ts";
import {
  type Config,
  type Invokable,
  invokeOn,
  type Output,
  parsed,
  type Runner,
  type Settled,
  settle,
} from "./tool.ts";

export type Gate = (tool: Invokable, call: ToolCall, config?: Config) => Promise<Output>;

/** The gate of the tool call that is on its way through an agent's middleware. */
export const passing = new AsyncLocalStorage<Gate | undefined>();

/** Hands a call to the later middleware, with the gate that any tool at the end of it must meet. */
export type HandOn = (call: ToolCall, gate: Gate) => Promise<Output>;

// These are stored as the action's error, where a replayed node finds them again.
const CHANGED =
  "Later middleware changed this call, and the result is judged as a call of its own.";
const PAUSED = "Later middleware paused this call, which is judged again when it goes on.";

/**
 * One call's way from the gate's middleware to a tool. Later middleware may carry the call out
 * itself, so it gets only a call that was granted. It may also change it, so the tool runs under
 * that grant only if it gets the same call.
 */
export class Passage<Context> {
  readonly #calls: GatedCalls<Context>;
  readonly #wait: number | string | undefined;
  readonly #handOn: HandOn;
  /** The changed calls that reached a tool. */
  readonly #changed: Settled[] = [];
  #output: Output | undefined;
  /** What later middleware threw, although the action's own state is known. */
  #thrown: { error: unknown } | undefined;

  constructor(calls: GatedCalls<Context>, wait: number | string | undefined, handOn: HandOn) {
    this.#calls = calls;
    this.#wait = wait;
    this.#handOn = handOn;
  }

  async settle(tool: Invokable, call: ToolCall, config: Config, round = 0): Promise<Settled> {
    const options = { run: this.#run, variant: round > 0 ? `round ${round}` : undefined };
    const first = await settle(this.#calls, this.#wait, tool, call, config, options);
    if (this.#thrown) throw this.#thrown.error;
    const notice = "notice" in first.ending ? first.ending.notice : undefined;
    if (notice?.error === PAUSED) return this.settle(tool, call, config, round + 1);
    if (notice?.error !== CHANGED) return first;

    if (!this.#output) {
      const action = await this.#calls.named(notice.id ?? "", tool.name);
      const args = action?.originalArgs === undefined ? call.args : Object(action.args);
      this.#output = await this.#handOn({ ...call, args }, this.#judgeChanged);
    }
    const held = this.#changed.find(({ ending }) => "pending" in ending && ending.pending);
    const last = held ?? this.#changed.at(-1) ?? first;
    return { ...last, slot: first.slot, output: this.#output };
  }

  readonly #judgeChanged: Gate = (tool, call, config = {}) =>
    passing.run(undefined, async () => {
      const options = { variant: "changed" };
      const settled = await settle(this.#calls, this.#wait, tool, call, config, options);
      this.#changed.push(settled);
      return settled.output;
    });

  readonly #run: Runner = async (listed, call, input, stored, { signal }) => {
    const args = input.sent ?? stored;
    // Middleware that retries gets the same answer again, since a grant is spent once.
    let ran: Promise<Output> | undefined;
    const gate: Gate = async (tool, arrived, config) => {
      let own = input;
      let isSame =
        tool.name === listed.name && isDeepStrictEqual(judged(arrived.args), judged(args));
      if (isSame && tool.schema !== listed.schema) {
        own = { sent: args, value: await parsed(tool, args).catch(() => null) };
        isSame = isDeepStrictEqual(judged(own.value), stored);
      }
      if (!isSame) return this.#judgeChanged(tool, arrived, config);
      ran ??= passing.run(undefined, () =>
        invokeOn(tool, arrived, own, stored, { ...config, signal }),
      );
      return ran;
    };

    let output: Output;
    try {
      output = await this.#handOn({ ...call, args: Object(structuredClone(args)) }, gate);
    } catch (error) {
      const own = await ran;
      if (!own && this.#changed.length === 0 && !isGraphBubbleUp(error)) throw error;
      this.#thrown = { error };
      if (own) return own;
      throw new NoEffectError(this.#changed.length > 0 ? CHANGED : PAUSED);
    }
    // The action ends as the tool did, whatever the middleware has made of an error.
    const own = await ran;
    if (ToolMessage.isInstance(own) && own.status === "error") return own;
    if (own || this.#changed.length === 0) return output;
    this.#output = output;
    throw new NoEffectError(CHANGED);
  };
}
