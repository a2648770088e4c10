import type { Json } from "../../json/value.ts";
import { limits, newRun, RunMemory } from "../../policy/origins/memory.ts";
import type { Policy } from "../../policy/policy.ts";
import type { RecordedCall } from "./recorded.ts";

/** What a run was told and what it read, in order. A read without a result did not succeed. */
export interface Past {
  request?: string | readonly string[] | undefined;
  reads?: readonly { tool: string; result?: Json | undefined }[] | undefined;
  toolsSeen?: readonly string[] | undefined;
}

/** Nothing here is stored, so the hashes need no secret. */
function emptyMemory(state = newRun, keeps = (_part: string) => true): RunMemory {
  const parts = new Map<string, string>();
  const set = (name: string, hashes: string) => keeps(name) && parts.set(name, hashes);
  return new RunMemory(state, { get: (name) => parts.get(name), set }, "");
}

function hear(memory: RunMemory, { request, toolsSeen = [] }: Past, attested = true): void {
  if (attested && request !== undefined) memory.hear([request].flat());
  for (const tool of toolsSeen) memory.start(tool);
}

/** What a gate would know of a run with that past. */
export function memoryAfter(policy: Policy, past: Past, attested = true): RunMemory {
  const memory = emptyMemory();
  hear(memory, past, attested);
  for (const { tool, result } of past.reads ?? []) {
    memory.start(tool);
    if (result !== undefined) memory.learn(tool, policy.tools.get(tool), result);
  }
  return memory;
}

/** What a gate would know of each run of a replay, as far as that can decide a call. */
export class ReplayedRuns {
  readonly #policy: Policy;
  readonly #runs = new Map<string, { memory: RunMemory; at: number | undefined }>();

  constructor(policy: Policy) {
    this.#policy = policy;
  }

  /** Takes in what comes with the proposal. Undefined if the gate would not follow the run. */
  propose(call: RecordedCall, tenant: string, agent: string): RunMemory | undefined {
    if (!this.#policy.usesOrigins || call.run === undefined) return undefined;
    const key = JSON.stringify([tenant, agent, call.run]);
    const earlier = this.#runs.get(key);
    const at = call.at === undefined ? earlier?.at : Math.max(call.at, earlier?.at ?? call.at);
    let memory = earlier?.memory;
    if (!memory || (at ?? 0) - (earlier?.at ?? Infinity) >= limits.idleMs) {
      const { started = [], tainted } = memory?.state ?? {};
      const state = memory ? { ...newRun, started, tainted, lost: true as const } : newRun;
      memory = emptyMemory(state, (part) => !part.startsWith("seen"));
    }
    this.#runs.set(key, { memory, at });
    hear(memory, call, call.attested);
    return memory;
  }

  ran(memory: RunMemory, { tool: name, result }: RecordedCall): void {
    const tool = this.#policy.tools.get(name);
    memory.start(name);
    if (result !== undefined && tool?.returns.vouches.size) memory.learn(name, tool, result);
  }
}
