import type { AgentInputItem, FunctionTool, RunContext, RunToolApprovalItem } from "@openai/agents";
import type { Action } from "../actions/action.ts";
import type { Client } from "../client/client.ts";
import { NoEffectError } from "../client/outcome.ts";
import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { type AdapterOptions, type FrameworkCall, GatedCalls } from "./gated-call.ts";
import { noticeOf } from "./notice.ts";
import { Guardrails } from "./openai-agents/guardrails.ts";
import { Invocation, readInput, refuseInput } from "./openai-agents/invocation.ts";
import { readings, watchRuns } from "./openai-agents/origins.ts";
import { Runs } from "./openai-agents/runs.ts";
import { inputFor, isSame, judged, type ParsedInput } from "./parsed-input.ts";
import { countdown, type ResumeOptions, type Resumption } from "./resumption.ts";

export { currentCall } from "./current-call.ts";
export type { ToolCall } from "./gated-call.ts";
export type { Notice } from "./notice.ts";
export type { AdapterOptions, ResumeOptions, Resumption };

type Look = (
  run: RunContext,
  item: RunToolApprovalItem,
  wait: number,
) => Promise<Action | undefined>;

/** By `needsApproval`, which survives a copy of the tool. */
const gatedTools = new WeakMap<object, Look>();

/**
 * Puts function tools behind the gate. A call that asks becomes an interruption of the run.
 *
 * @example new Agent({ name: "Support", tools: gateTools(agent, [refund, search]) });
 */
export function gateTools<Tool extends { type: "function"; name: string }, Context = unknown>(
  client: Client,
  tools: readonly Tool[],
  options: AdapterOptions<Context> = {},
): Tool[] {
  const calls = new GatedCalls(client, options);
  const runs = new Runs(tools.map(({ name }) => name));
  watchRuns((tool) => gatedTools.has(Reflect.get(tool, "needsApproval")));
  return tools.map((tool) => {
    if (tool.type !== "function") {
      throw unfit(tool.name, "is not a function tool. Pass it beside the gated tools.");
    }
    // The SDK finds the nested agent by this very object, so a copy could not be resumed.
    if ("on" in tool) {
      throw unfit(tool.name, "is an agent. Gate that agent's tools, and pass it beside these.");
    }
    return { ...tool, ...gateTool(calls, runs, tool as unknown as FunctionTool<Context>) };
  });
}

function gateTool<Context>(
  calls: GatedCalls<Context>,
  runs: Runs,
  tool: FunctionTool<Context>,
): Partial<FunctionTool<Context>> {
  const callOf = (run: RunContext, input: ParsedInput, id: string): FrameworkCall<Context> => ({
    tool: tool.name,
    args: input.value,
    sent: input.sent,
    id,
    turn: runs.turnOf(run, id),
    history: readings.getStore()?.history ?? [],
    conversation: () => readings.getStore()?.conversationFor(run, runs.agentOf(run)),
    context: run.context as Context,
    // It describes what the model sends, so it can vet edits only if parsing changes nothing.
    schema: tool.strict && readsAsSent(input) ? tool.parameters : undefined,
  });

  const guardrails = new Guardrails(tool, async (run, { arguments: text, callId }, name) => {
    const input = readInput(tool, text);
    const reason = `The guardrail ${quote(name)} stopped the call.`;
    if (input) await calls.withdraw(callOf(run, input, callId), reason);
  });

  const needsApproval: FunctionTool<Context>["needsApproval"] = async (run, args, id) => {
    const text = JSON.stringify(args);
    const input = readInput(tool, text);
    if (!input || id === undefined) return false;
    if (await tool.needsApproval(run, input.value as typeof args, id)) {
      throw unfit(tool.name, "has needsApproval. Remove it: the policy decides.");
    }
    if (await guardrails.stopEarly(run, runs.agentOf(run), id, text)) return false;
    const pauses = await calls.mustPause(callOf(run, input, id));
    if (pauses) guardrails.held(run, id);
    return pauses;
  };

  gatedTools.set(needsApproval, async (run, { rawItem: call, agent }, wait) => {
    if (call.type !== "function_call") return undefined;
    runs.saw(run, agent);
    guardrails.held(run, call.callId);
    // The SDK also pauses on arguments that it cannot read. Woken, it tells the model so.
    const input = readInput(tool, call.arguments);
    return input && calls.look(callOf(run, input, call.callId), wait);
  });

  return {
    needsApproval,
    inputGuardrails: guardrails.input,
    outputGuardrails: guardrails.output,
    // The SDK's clock would also count the gate's time, and answer the model behind the gate's back.
    timeoutMs: undefined,
    isEnabled(run, agent) {
      runs.saw(run, agent);
      return tool.isEnabled(run, agent);
    },
    async invoke(run, text, details) {
      const id = details?.toolCall?.callId;
      if (!details || id === undefined) throw unfit(tool.name, "was invoked without a call id.");
      const input = readInput(tool, text);
      if (!input) return refuseInput(tool, run, text, details);
      const invocation = new Invocation(tool, run, details);
      const call = { ...callOf(run, input, id), signal: details.signal };
      const ending = await calls.run(call, async (stored, { signal, action }) => {
        const parse = async (sent: unknown) => readInput(tool, JSON.stringify(sent));
        const { value } = await inputFor(stored, input, parse);
        if (action.originalArgs !== undefined) {
          const stopped = await guardrails.stopEdit(run, runs.agentOf(run), id, stored);
          if (stopped) throw new NoEffectError(stopped);
        }
        return invocation.run(value, JSON.stringify(stored), signal);
      });
      if ("result" in ending) return ending.result;
      return guardrails.own(await invocation.amend(ending.notice));
    },
  };
}

function readsAsSent({ sent, value }: ParsedInput): boolean {
  try {
    return isSame(judged(sent), judged(value));
  } catch {
    // The gate meets the same fault, and tells the model.
    return false;
  }
}

function unfit(name: string, problem: string): AskfirstError {
  return new AskfirstError("invalid_request", `The tool ${quote(name)} ${problem}`);
}

/** The part of a `RunState` that a resume needs, whatever its agent and context. */
export interface PausedRun {
  _context: RunContext;
  getInterruptions(): RunToolApprovalItem[];
  approve(item: RunToolApprovalItem): void;
}

/**
 * Wakes each interrupted call that the gate has decided, in any process. The others interrupt the
 * run again. Interruptions of ungated tools are left for the application to answer.
 *
 * @example
 * const { input } = await resume(await RunState.fromString(support, saved));
 * if (input) await run(support, input);
 */
export async function resume<State extends PausedRun>(
  state: State,
  options: ResumeOptions = {},
): Promise<Resumption<State>> {
  const left = countdown(options.wait);
  const pending: Action[] = [];
  let woken = false;
  for (const { item, look } of gatedInterruptions(state)) {
    const action = await look(state._context, item, left());
    if (action?.state === "pending") pending.push(action);
    else {
      // A refusal is "approved" too: that only wakes `invoke`, which gives the model the reason.
      state.approve(item);
      woken = true;
    }
  }
  return { input: woken ? state : undefined, pending };
}

/**
 * A paused run's history with a result for each held call, from which a new run can answer the user
 * meanwhile. Keep the state too: `resume` on it is what runs the calls.
 *
 * @example await run(support, [...(await historyOf(state)), user("Any news?")]);
 */
export async function historyOf(
  state: PausedRun & { history: AgentInputItem[] },
): Promise<AgentInputItem[]> {
  const [calls, results]: [AgentInputItem[], AgentInputItem[]] = [[], []];
  for (const { item, call, look } of gatedInterruptions(state)) {
    const action = await look(state._context, item, 0);
    if (!action) continue;
    const { callId, name } = call;
    const output = { type: "text", text: JSON.stringify(noticeOf(action)) } as const;
    // The SDK leaves a call with no result out of the history, and the reasoning that its id names.
    calls.push({ ...call, id: undefined });
    results.push({ type: "function_call_result", name, callId, status: "completed", output });
  }
  return [...state.history, ...calls, ...results];
}

function gatedInterruptions(state: PausedRun) {
  return state.getInterruptions().flatMap((item) => {
    const call = item.rawItem;
    if (call.type !== "function_call") return [];
    const looks = item.agent.tools
      .filter(({ name }) => name === call.name)
      .map((tool) => tool.type === "function" && gatedTools.get(tool.needsApproval));
    // Namespaces can share a name, and waking a tool that is not gated would run it.
    const look = looks.every(Boolean) && looks[0];
    return look ? [{ item, call, look }] : [];
  });
}
