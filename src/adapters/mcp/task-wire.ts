import { ProtocolError, type Request, type ServerCapabilities } from "@modelcontextprotocol/server";
import { pause } from "../../client/retry.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import type { Caller } from "./calls.ts";
import type { Era } from "./face.ts";
import {
  hasEnded,
  INVALID_PARAMS,
  isHeld,
  statusMessageOf,
  type Task,
  type Tasks,
} from "./tasks.ts";

const EXTENSION = "io.modelcontextprotocol/tasks";
const RELATED = "io.modelcontextprotocol/related-task";
const POLL_MS = 1000;

type Params = NonNullable<Request["params"]>;
type Method = (params: Params, owner: string, caller: Caller) => Promise<JsonObject>;

/** Tasks as one era of the protocol spells them. */
export interface TaskWire {
  offer(capabilities: ServerCapabilities): ServerCapabilities;
  isWanted(params: Params, caller: Caller): boolean;
  /** The answer to a call whose client wants a task. */
  answer(owner: string, tool: string, reply: JsonObject): JsonObject;
  methods: Record<string, Method>;
}

export function taskWire(era: Era, tasks: Tasks): TaskWire {
  return era === "legacy" ? inCore(tasks) : asExtension(tasks);
}

/** A look at how a task stands neither waits nor puts questions. */
const glancing = (caller: Caller): Caller => ({ ...caller, waitMs: 0, ask: undefined });

const statuses = {
  working: "working",
  asking: "input_required",
  answered: "completed",
  refused: "failed",
  cancelled: "cancelled",
} as const;

function described(task: Task) {
  const statusMessage = statusMessageOf(task);
  return {
    taskId: task.id,
    status: statuses[task.standing.is],
    createdAt: new Date(task.createdAt).toISOString(),
    lastUpdatedAt: new Date(task.updatedAt).toISOString(),
    ...(statusMessage && { statusMessage }),
  };
}

function lifeOf({ keptUntil, createdAt }: Task): number | null {
  return keptUntil === undefined ? null : keptUntil - createdAt;
}

/** In 2025-11-25 the client asks for a task, and must then get one. */
function inCore(tasks: Tasks): TaskWire {
  function shown(task: Task): JsonObject {
    const failed = task.standing.is === "answered" && task.standing.reply.isError === true;
    const times = { ttl: lifeOf(task), pollInterval: POLL_MS };
    return { ...described(task), ...times, ...(failed && { status: "failed" }) };
  }
  return {
    offer: (own) => ({
      ...own,
      tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } },
    }),
    isWanted: ({ task }) => isJsonObject(task),
    answer: (owner, tool, reply) => ({ task: shown(tasks.open(owner, tool, reply)) }),
    methods: {
      "tasks/get": async ({ taskId }, owner, caller) =>
        shown(await tasks.follow(tasks.find(owner, taskId), glancing(caller))),
      async "tasks/list"(_, owner, caller) {
        const followed = tasks.of(owner).map((task) => tasks.follow(task, glancing(caller)));
        return { tasks: (await Promise.all(followed)).map(shown) };
      },
      async "tasks/result"({ taskId }, owner, caller) {
        const task = tasks.find(owner, taskId);
        for (;;) {
          const { standing } = await tasks.follow(task, caller);
          if (standing.is === "refused") throw standing.error;
          if (hasEnded(task) && "reply" in standing) {
            const _meta = { ...Object(standing.reply._meta), [RELATED]: { taskId: task.id } };
            return { ...standing.reply, _meta };
          }
          await pause(POLL_MS / 4, caller.signal);
          caller.signal.throwIfAborted();
        }
      },
      async "tasks/cancel"({ taskId }, owner, caller) {
        const task = tasks.find(owner, taskId);
        if (await tasks.cancel(task, glancing(caller))) return shown(task);
        throw new ProtocolError(INVALID_PARAMS, "Too late: the call has started or ended.");
      },
    },
  };
}

/** From 2026-07-28 the client says that it can take a task, and only a held call becomes one. */
function asExtension(tasks: Tasks): TaskWire {
  const shown = (task: Task) => ({
    ...described(task),
    ttlMs: lifeOf(task),
    pollIntervalMs: POLL_MS,
  });
  return {
    offer: (own) => ({ ...own, extensions: { ...own.extensions, [EXTENSION]: {} } }),
    isWanted: (_, { able }) => childOf(able?.extensions, EXTENSION) !== undefined,
    answer: (owner, tool, reply) =>
      isHeld(reply) ? { resultType: "task", ...shown(tasks.open(owner, tool, reply)) } : reply,
    methods: {
      async "tasks/get"({ taskId }, owner, caller) {
        const task = await tasks.follow(tasks.find(owner, taskId), glancing(caller));
        return { ...shown(task), ...detailsOf(task) };
      },
      async "tasks/update"({ taskId }, owner, caller) {
        await tasks.follow(
          tasks.find(owner, taskId),
          glancing(caller),
          caller.retry.inputResponses,
        );
        return {};
      },
      async "tasks/cancel"({ taskId }, owner, caller) {
        await tasks.cancel(tasks.find(owner, taskId), glancing(caller));
        return {};
      },
    },
  };
}

function detailsOf({ standing }: Task): JsonObject {
  if (standing.is === "asking") return { inputRequests: standing.requests };
  if (standing.is === "answered") return { result: { ...standing.reply, resultType: "complete" } };
  if (standing.is !== "refused") return {};
  const { code, message, data } = standing.error;
  return { error: { code, message, ...(isJsonObject(data) && { data }) } };
}
