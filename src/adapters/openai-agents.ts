import type { FunctionTool, RunContext, RunToolApprovalItem } from "@openai/agents";
import type { Action } from "../actions/action.ts";
import type { Client } from "../client/client.ts";
import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { type AdapterOptions, type FrameworkCall, GatedCalls } from "./gated-call.ts";
import { countdown, type ResumeOptions, type Resumption } from "./resumption.ts";

export { currentCall } from "./current-call.ts";
export type { ToolCall } from "./gated-call.ts";
export type { Notice } from "./notice.ts";
export type { AdapterOptions, ResumeOptions, Resumption };

/** The SDK catches what a tool throws, and returns this advice in its place. */
const SWALLOWED = "An error occurred while running the tool. Please try again.";

type Look = (context: RunContext, args: unknown, id: string, wait: number) => Promise<Action>;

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
  return tools.map((tool) => {
    if (tool.type !== "function") {
      throw unfit(tool.name, "is not a function tool. Pass it beside the gated tools.");
    }
    // The SDK finds the nested agent by this very object, so a copy could not be resumed.
    if ("on" in tool) {
      throw unfit(tool.name, "is an agent. Gate that agent's tools, and pass it beside these.");
    }
    return { ...tool, ...gateTool(calls, tool as unknown as FunctionTool<Context>) };
  });
}

function gateTool<Context>(
  calls: GatedCalls<Context>,
  tool: FunctionTool<Context>,
): Pick<FunctionTool<Context>, "needsApproval" | "invoke"> {
  const callOf = (run: RunContext, args: unknown, id: string): FrameworkCall<Context> => ({
    tool: tool.name,
    args,
    id,
    context: run.context as Context,
    // Arguments that the tool would refuse are then blocked before they are claimed.
    schema: tool.strict ? tool.parameters : undefined,
  });

  const needsApproval: FunctionTool<Context>["needsApproval"] = async (run, args, id) => {
    if (await tool.needsApproval(run, args, id)) {
      throw unfit(tool.name, "has needsApproval. Remove it: the policy decides.");
    }
    return id !== undefined && calls.mustPause(callOf(run, args, id));
  };
  gatedTools.set(needsApproval, (run, args, id, wait) => calls.look(callOf(run, args, id), wait));

  return {
    needsApproval,
    async invoke(run, input, details) {
      const id = details?.toolCall?.callId;
      if (!details || id === undefined) throw unfit(tool.name, "was invoked without a call id.");
      const call = { ...callOf(run, JSON.parse(input), id), signal: details.signal };
      const ending = await calls.run(call, async (stored, { signal }) => {
        // Not a copy: the SDK keeps the call's trace and usage by this object's identity.
        const output = await tool.invoke(
          run,
          JSON.stringify(stored),
          Object.assign(details, { signal }),
        );
        if (output === SWALLOWED) throw new Error("The tool threw an error.");
        return output;
      });
      return "result" in ending ? ending.result : ending.notice;
    },
  };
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
  for (const item of state.getInterruptions()) {
    const call = item.rawItem;
    if (call.type !== "function_call") continue;
    const looks = item.agent.tools
      .filter(({ name }) => name === call.name)
      .map((tool) => tool.type === "function" && gatedTools.get(tool.needsApproval));
    // Namespaces can share a name, and waking a tool that is not gated would run it.
    const look = looks.every(Boolean) && looks[0];
    if (!look) continue;
    const args = parsed(call.arguments);
    const action = args && (await look(state._context, args, call.callId, left()));
    if (action?.state === "pending") pending.push(action);
    else {
      // A refusal is "approved" too: that only wakes `invoke`, which gives the model the reason.
      state.approve(item);
      woken = true;
    }
  }
  return { input: woken ? state : undefined, pending };
}

/** The SDK also pauses on arguments that it cannot read. Woken, it tells the model so. */
function parsed(text: string): object | undefined {
  try {
    return Object(JSON.parse(text));
  } catch {
    return undefined;
  }
}
