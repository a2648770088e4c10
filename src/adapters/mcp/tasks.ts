import { randomUUID } from "node:crypto";
import { ProtocolError } from "@modelcontextprotocol/server";
import { isOpen, states } from "../../actions/state.ts";
import { hasCode } from "../../client/retry.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import { childOf } from "../../policy/field.ts";
import type { Caller, Calls } from "./calls.ts";
import { aboutOf, textOf } from "./replies.ts";

export const INVALID_PARAMS = -32602;

const KEPT_AFTER_END_MS = 10 * 60 * 1000;
/** A client may go without a word, so the oldest task makes way. Its action is not touched. */
const MOST_TASKS = 10_000;

export type Standing =
  | { is: "working" | "cancelled"; reply: JsonObject }
  | { is: "asking"; requests: JsonObject }
  | { is: "answered"; reply: JsonObject }
  | { is: "refused"; error: ProtocolError };

/** One client's handle on an action. The gate alone knows whether the call may run. */
export interface Task {
  id: string;
  owner: string;
  tool: string;
  action: string | undefined;
  standing: Standing;
  createdAt: number;
  updatedAt: number;
  /** Set once it has ended. */
  keptUntil?: number;
}

export class Tasks {
  readonly #api: Api;
  readonly #calls: Calls;
  readonly #tasks = new Map<string, Task>();

  constructor(api: Api, calls: Calls) {
    this.#api = api;
    this.#calls = calls;
  }

  /** Makes a task of a call's first reply. */
  open(owner: string, tool: string, reply: JsonObject): Task {
    const now = Date.now();
    for (const { id, keptUntil = Infinity } of this.#tasks.values()) {
      if (keptUntil < now || this.#tasks.size >= MOST_TASKS) this.#tasks.delete(id);
    }
    const { id } = aboutOf(reply);
    const action = typeof id === "string" ? id : undefined;
    const standing = standingOf(reply);
    const task = {
      id: randomUUID(),
      owner,
      tool,
      action,
      standing,
      createdAt: now,
      updatedAt: now,
    };
    this.#tasks.set(task.id, task);
    return moved(task, standing);
  }

  of(owner: string): Task[] {
    return [...this.#tasks.values()].filter((task) => task.owner === owner);
  }

  /** Another client's task is as unknown as one that never was. */
  find(owner: string, id: unknown): Task {
    const task = this.#tasks.get(String(id));
    if (task?.owner === owner) return task;
    const advice = "If the proxy has restarted, send the same call again to pick it up.";
    throw new ProtocolError(INVALID_PARAMS, `There is no such task. ${advice}`);
  }

  /** Brings it up to date, and runs its call if that has been approved. */
  async follow(task: Task, caller: Caller, inputResponses?: JsonObject): Promise<Task> {
    if (hasEnded(task)) return task;
    const retry = { requestState: task.action, inputResponses };
    try {
      const reply = await this.#calls.answer(task.tool, {}, { ...caller, held() {}, retry });
      // A gate that cannot be reached has decided nothing.
      const { fault } = aboutOf(reply);
      if (fault && fault !== "not_found") return moved(task, { is: "working", reply });
      return moved(task, standingOf(reply));
    } catch (error) {
      if (!(error instanceof ProtocolError)) throw error;
      return moved(task, { is: "refused", error });
    }
  }

  /** Withdraws the call. False if it has started or ended, since an effect is not broken off. */
  async cancel(task: Task, caller: Caller): Promise<boolean> {
    if (hasEnded(task) || task.action === undefined) return false;
    try {
      await this.#api.cancel(task.action, { reason: "The client cancelled its task." });
    } catch (error) {
      if (hasCode(error, "wrong_state")) return false;
      throw error;
    }
    await this.follow(task, caller);
    return true;
  }
}

export function hasEnded(task: Task): boolean {
  return task.keptUntil !== undefined;
}

export function isHeld(reply: JsonObject): boolean {
  return states.some((state) => state === aboutOf(reply).state && isOpen(state));
}

/** What a client may show while it waits, or when the call has not run. */
export function statusMessageOf({ standing }: Task): string | undefined {
  if (standing.is === "asking") return undefined;
  if (standing.is === "refused") return standing.error.message;
  const { userMessage, url } = aboutOf(standing.reply);
  if (standing.is === "working" && userMessage) return [userMessage, url].filter(Boolean).join(" ");
  return standing.reply.isError ? textOf(standing.reply) : undefined;
}

function standingOf(reply: JsonObject): Standing {
  const requests = reply.resultType === "input_required" && childOf(reply, "inputRequests");
  if (isJsonObject(requests)) return { is: "asking", requests };
  if (isHeld(reply)) return { is: "working", reply };
  return { is: aboutOf(reply).state === "cancelled" ? "cancelled" : "answered", reply };
}

function moved(task: Task, standing: Standing): Task {
  // Two requests may follow one task, and the slower must not take its end back.
  if (hasEnded(task)) return task;
  if (standing.is !== task.standing.is) task.updatedAt = Date.now();
  task.standing = standing;
  if (standing.is !== "working" && standing.is !== "asking") {
    task.keptUntil = Date.now() + KEPT_AFTER_END_MS;
  }
  return task;
}
