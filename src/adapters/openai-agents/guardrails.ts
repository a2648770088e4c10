import type { FunctionTool, RunContext, ToolGuardrailFunctionOutput } from "@openai/agents";
import { quote } from "../../json/quote.ts";
import type { Json } from "../../json/value.ts";
import type { Notice } from "../notice.ts";
import type { AnyAgent } from "./runs.ts";

type Input<Context> = NonNullable<FunctionTool<Context>["inputGuardrails"]>[number];
type Output<Context> = NonNullable<FunctionTool<Context>["outputGuardrails"]>[number];
type Call = Parameters<Input<unknown>["run"]>[0]["toolCall"];
type Verdict = Promise<ToolGuardrailFunctionOutput>;
type Withdraw = (run: RunContext, call: Call, guardrail: string) => Promise<void>;

const ALLOW = { behavior: { type: "allow" } } as const;

const allows = (verdict: Verdict) =>
  verdict.then(
    ({ behavior }) => (behavior?.type ?? "allow") === "allow",
    () => false,
  );

/**
 * The SDK runs a tool's input guardrails only after it has asked about approval. Here they run
 * first, so that a call which they stop is neither put to a person nor left for an executor.
 */
export class Guardrails<Context> {
  readonly input: Input<Context>[];
  readonly output: Output<Context>[];
  readonly #tool: FunctionTool<Context>;
  /** By call id: the verdicts that the SDK has yet to collect, or that the gate holds the call. */
  readonly #calls = new WeakMap<RunContext, Map<string, Verdict[] | "held">>();
  readonly #notices = new WeakMap<object, Notice>();

  constructor(tool: FunctionTool<Context>, withdraw: Withdraw) {
    this.#tool = tool;
    this.input = (tool.inputGuardrails ?? []).map((guardrail) => ({
      ...guardrail,
      run: async (data) => {
        const known = this.#of(data.context).get(data.toolCall.callId);
        const early = Array.isArray(known) ? known.shift() : undefined;
        if (early) return early;
        const verdict = (async () => guardrail.run(data))();
        if (!(await allows(verdict))) await withdraw(data.context, data.toolCall, guardrail.name);
        return verdict;
      },
    }));
    this.output = (tool.outputGuardrails ?? []).map((guardrail) => ({
      ...guardrail,
      run: (data) => this.#vetOutput(guardrail, data),
    }));
  }

  /** Whether a guardrail stops a call that the gate has not heard of. */
  async stopEarly(run: RunContext, agent: AnyAgent | undefined, id: string, text: string) {
    if (this.#of(run).get(id) === "held") return false;
    const verdicts: Verdict[] = [];
    this.#of(run).set(id, verdicts);
    return (await this.#firstToStop(run, agent, id, text, verdicts)) !== undefined;
  }

  /** The call waits for a person, after which its guardrails get to look again. */
  held(run: RunContext, id: string): void {
    this.#of(run).set(id, "held");
  }

  /** Why a reviewer's arguments may not run, if a guardrail stops them. */
  async stopEdit(run: RunContext, agent: AnyAgent | undefined, id: string, args: Json) {
    const name = await this.#firstToStop(run, agent, id, JSON.stringify(args), []);
    return name && `The guardrail ${quote(name)} stopped the reviewer's arguments.`;
  }

  /** Marks a notice as the gate's, which a tool's own result cannot do. */
  own(notice: Notice): Notice {
    this.#notices.set(notice, notice);
    return notice;
  }

  async #firstToStop(
    run: RunContext,
    agent: AnyAgent | undefined,
    callId: string,
    text: string,
    verdicts: Verdict[],
  ): Promise<string | undefined> {
    if (!agent) return undefined;
    const { name, inputGuardrails = [] } = this.#tool;
    const toolCall = { type: "function_call", name, callId, arguments: text } as const;
    const data = { context: run as RunContext<Context>, agent, toolCall };
    for (const guardrail of inputGuardrails) {
      const verdict = (async () => guardrail.run(data))();
      verdicts.push(verdict);
      if (!(await allows(verdict))) return guardrail.name;
    }
    return undefined;
  }

  /** A guardrail sees only the tool's own results, and withholding one does not undo the call. */
  async #vetOutput(
    guardrail: Output<Context>,
    data: Parameters<Output<Context>["run"]>[0],
  ): Verdict {
    const notice = this.#notices.get(Object(data.output));
    const isOwn = !notice || "result" in notice || "error" in notice;
    if (!isOwn) return ALLOW;
    const output = notice ? (notice.result ?? notice.error) : data.output;
    const verdict = await guardrail.run({ ...data, output });
    if (verdict.behavior?.type !== "rejectContent" || this.#tool.outputSchema) return verdict;
    const state = notice?.message ?? "The call has run. Do not send it again.";
    const message = `${verdict.behavior.message}\n${state}`;
    return { ...verdict, behavior: { type: "rejectContent", message } };
  }

  #of(run: RunContext) {
    const calls = this.#calls.get(run) ?? new Map<string, Verdict[] | "held">();
    this.#calls.set(run, calls);
    return calls;
  }
}
