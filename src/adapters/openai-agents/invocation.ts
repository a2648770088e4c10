import { promiseHooks } from "node:v8";
import { type FunctionTool, type RunContext, ToolTimeoutError } from "@openai/agents";
import {
  prepareFunctionToolInput,
  setFunctionToolPreparedInput,
} from "@openai/agents-core/utils/internal";
import { NoEffectError } from "../../client/outcome.ts";
import { Overdue } from "../../client/overdue.ts";
import type { Notice } from "../notice.ts";
import { isSame, judged, type ParsedInput } from "../parsed-input.ts";

/** The SDK catches what a tool throws, and by default returns this advice in its place. */
const SWALLOWED = "An error occurred while running the tool. Please try again.";
const THREW = "The tool threw an error.";
const PARSED_INPUT_CALLBACK = "openai.agents.functionToolParsedInputCallback";

type Details = NonNullable<Parameters<FunctionTool["invoke"]>[2]>;

/** The arguments as the tool's function would get them. Undefined if its schema refuses them. */
export function readInput<Context>(
  tool: FunctionTool<Context>,
  text: string,
): ParsedInput | undefined {
  const result = prepareFunctionToolInput(tool, text)?.result;
  if (result && !result.success) return undefined;
  try {
    return { sent: JSON.parse(text), value: result ? result.value : JSON.parse(text) };
  } catch {
    return undefined;
  }
}

/** The tool's own answer to arguments that it refuses. Its function is not called. */
export function refuseInput<Context>(
  tool: FunctionTool<Context>,
  run: RunContext<Context>,
  text: string,
  details: Details,
) {
  const prepared = prepareFunctionToolInput(tool, text);
  if (!prepared || prepared.result.success) return "Not run. The tool cannot read these arguments.";
  setFunctionToolPreparedInput(details, prepared);
  return tool.invoke(run, text, details);
}

/** One run of a tool's function, whose errors and time-outs the SDK would turn into results. */
export class Invocation<Context> {
  readonly #tool: FunctionTool<Context>;
  readonly #run: RunContext<Context>;
  readonly #details: Details;
  #timeout: ToolTimeoutError | undefined;
  /** What the model may read of an error that the SDK would have kept from it. */
  #shown: string | undefined;

  constructor(tool: FunctionTool<Context>, run: RunContext<Context>, details: Details) {
    this.#tool = tool;
    this.#run = run;
    this.#details = details;
  }

  async run(value: unknown, text: string, stop: AbortSignal): Promise<unknown> {
    const { name: toolName, timeoutMs } = this.#tool;
    if (timeoutMs === undefined) return this.#call(value, text, stop);
    const late = new AbortController();
    const work = this.#call(value, text, AbortSignal.any([stop, late.signal]));
    let timer: NodeJS.Timeout | undefined;
    const overdue = new Promise((_, reject) => {
      timer = setTimeout(() => {
        this.#timeout = new ToolTimeoutError({ toolName, timeoutMs });
        reject(new Overdue(this.#timeout.message, work));
        late.abort(this.#timeout);
      }, timeoutMs);
    });
    return Promise.race([work, overdue]).finally(() => clearTimeout(timer));
  }

  /** Follows the tool's own settings on errors and time-outs, once the gate has the true state. */
  async amend(notice: Notice): Promise<Notice> {
    const { timeoutBehavior, timeoutErrorFunction } = this.#tool;
    let shown = this.#shown;
    if (this.#timeout) {
      if (timeoutBehavior === "raise_exception") throw this.#timeout;
      const own = await timeoutErrorFunction?.(this.#run, this.#timeout, this.#details);
      if (notice.askfirst !== "failed") return { ...notice, error: this.#timeout.message };
      shown = own === undefined ? this.#timeout.message : textOf(own);
    }
    // Where the effect is in doubt, the tool's own words might invite a second try.
    return notice.askfirst === "failed" && shown ? { ...notice, error: shown } : notice;
  }

  async #call(value: unknown, text: string, signal: AbortSignal): Promise<unknown> {
    // Not a copy: the SDK keeps the call's trace and usage by this object's identity.
    const details = Object.assign(this.#details, { signal });
    const prepared = prepareFunctionToolInput(this.#tool, text);
    if (prepared) {
      setFunctionToolPreparedInput(details, { ...prepared, result: { success: true, value } });
    }
    const refusal = prepared ? undefined : refuseOtherInput(details, value);
    const invoke = () => this.#tool.invoke(this.#run, text, details);
    const { outer, inner } = prepared ? beforeCatch(invoke) : { outer: invoke(), inner: undefined };
    let failure: { error: unknown } | undefined;
    inner?.catch((error) => {
      failure = { error };
    });
    const output = await outer.catch((error) => {
      throw refusal?.error ?? failure?.error ?? error;
    });
    if (refusal?.error) throw refusal.error;
    if (!failure && output !== SWALLOWED) return output;
    if (!(failure?.error instanceof NoEffectError)) {
      this.#shown = output === SWALLOWED ? THREW : textOf(output);
    }
    throw failure?.error ?? new Error(THREW);
  }
}

function textOf(output: unknown): string {
  return typeof output === "string" ? output : JSON.stringify(output);
}

/**
 * A tool's `invoke` ends in `work.catch(errorFunction)`, and the SDK offers no other way to tell a
 * result from an error. `inner` is that `work`: the last promise that `invoke` chained on.
 */
function beforeCatch<Result>(invoke: () => Promise<Result>) {
  let inner: Promise<unknown> | undefined;
  const stopWatching = promiseHooks.onInit((_, parent) => {
    inner = parent ?? inner;
  });
  try {
    const outer = invoke();
    return { outer, inner };
  } finally {
    stopWatching();
  }
}

/** A tool whose `invoke` was wrapped hides its parser, so its input is checked as it arrives. */
function refuseOtherInput(details: Details, value: unknown): { error?: NoEffectError } {
  const refusal: { error?: NoEffectError } = {};
  const hook = Object.getOwnPropertySymbols(details).find(
    ({ description }) => description === PARSED_INPUT_CALLBACK,
  );
  if (!hook) return refusal;
  const own: (input: unknown) => void = Reflect.get(details, hook);
  Reflect.set(details, hook, (input: unknown) => {
    if (isSame(judged(input), judged(value))) return own(input);
    refusal.error = new NoEffectError(
      "The tool changed its arguments after the gate had judged them. Its developer must pass gateTools the result of tool() itself.",
    );
    throw refusal.error;
  });
  return refusal;
}
