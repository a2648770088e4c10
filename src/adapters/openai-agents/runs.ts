import { randomUUID } from "node:crypto";
import { type RunContext, RunToolApprovalItem } from "@openai/agents";
import { isRandomId } from "../turn.ts";

export type AnyAgent = RunToolApprovalItem["agent"];

const MARK = "askfirst";

/** Kept as the message of a rejection that matches no call, because those are saved with a paused run. */
export function remember(run: RunContext, agent: AnyAgent, slot: string, message: string): void {
  const call = { type: "function_call", name: MARK, callId: slot, arguments: "{}" } as const;
  run.rejectTool(new RunToolApprovalItem(call, agent), { message });
}

export function remembered(run: RunContext, slot: string): string | undefined {
  return run.getRejectionMessage(MARK, slot);
}

/**
 * Tells one run of an agent from the next, for providers that number their calls afresh. A tool
 * sees no history, so each run gets a random mark.
 */
export class Runs {
  readonly #slot: string;
  readonly #agents = new WeakMap<RunContext, AnyAgent>();
  readonly #watched = new WeakSet<AnyAgent>();
  #latest: AnyAgent | undefined;

  constructor(tools: readonly string[]) {
    this.#slot = `${MARK}:${tools.toSorted().join()}`;
  }

  saw(run: RunContext, agent: AnyAgent): void {
    this.#agents.set(run, agent);
    this.#latest = agent;
    if (this.#watched.has(agent)) return;
    this.#watched.add(agent);
    // One context can serve several runs, as it does for an agent that is used as a tool.
    agent.on("agent_start", (started) => {
      if (this.#subjectHashOf(started) !== undefined) this.#mark(started, agent);
    });
  }

  agentOf(run: RunContext): AnyAgent | undefined {
    return this.#agents.get(run) ?? this.#latest;
  }

  turnOf(run: RunContext, id: string): string | undefined {
    const agent = this.agentOf(run);
    if (isRandomId(id) || !agent) return undefined;
    return this.#subjectHashOf(run) ?? this.#mark(run, agent);
  }

  #subjectHashOf(run: RunContext): string | undefined {
    return remembered(run, this.#slot);
  }

  #mark(run: RunContext, agent: AnyAgent): string {
    const mark = randomUUID();
    remember(run, agent, this.#slot, mark);
    return mark;
  }
}
