import { randomUUID } from "node:crypto";
import {
  ProtocolError,
  type Request,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import type { JsonObject } from "../../json/value.ts";
import { isResourceRead } from "../../policy/resources/name.ts";
import { callerOf } from "./caller.ts";
import type { Caller, Calls } from "./calls.ts";
import type { Front } from "./front.ts";
import { answerPrompt, answerResource, JUDGED_METHODS } from "./resources.ts";
import { taskWire } from "./task-wire.ts";
import { INVALID_PARAMS, type Tasks } from "./tasks.ts";

const METHOD_NOT_FOUND = -32601;

/** No spelling of a tool call or a read may pass unjudged, and a task's result is a tool's result. */
const NEVER_PASSED = /^\W*(?:tools|tasks|resources\W*(?:read|subscribe))\b/i;

export type Era = "legacy" | "modern";

export interface FaceParts {
  front: Front;
  calls: Calls;
  tasks: Tasks;
  list(era: Era): Promise<JsonObject[]>;
  waitMs: number;
}

/** The server that one client talks to. */
export async function faceFor(era: Era, parts: FaceParts): Promise<Server> {
  const { front, calls, list, waitMs } = parts;
  const { info, capabilities, instructions, passesLogLevel } = await front.introduce(era);
  const tasks = taskWire(era, parts.tasks);
  const server = new Server(info, { capabilities: tasks.offer(capabilities), instructions });
  if (passesLogLevel) server.removeRequestHandler("logging/setLevel");

  // Over HTTP with no session, each request has a server of its own.
  const own = randomUUID();

  async function answer(request: Request, caller: Caller, owner: string): Promise<JsonObject> {
    const { method, params = {} } = request;
    if (method === "tools/list") return { tools: await list(era) };
    if (JUDGED_METHODS.includes(method)) return answerResource(request, caller, parts);
    if (method === "prompts/get") return answerPrompt({ method, params }, caller, parts);
    if (method === "tools/call") {
      const { name } = params;
      if (typeof name !== "string" || isResourceRead(name)) {
        throw new ProtocolError(INVALID_PARAMS, "Not run. A tool call needs the tool's name.");
      }
      if (!tasks.isWanted(params, caller)) return calls.answer(name, params.arguments, caller);
      const reply = await calls.answer(name, params.arguments, { ...caller, waitMs: 0, held() {} });
      return tasks.answer(owner, name, reply);
    }
    const ofTasks = Object.hasOwn(tasks.methods, method) ? tasks.methods[method] : undefined;
    if (ofTasks) return ofTasks(params, owner, caller);
    if (NEVER_PASSED.test(method)) throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
    return front.pass({ method, params: request.params }, caller);
  }

  function handle(request: Request, context: ServerContext): Promise<JsonObject> {
    const caller = callerOf(server, context, waitMs, era);
    const { conversation = own } = caller;
    // With no session, a client is known only by its conversation and by a task's secret id.
    const owner = era === "modern" && context.http ? `:${caller.conversation ?? ""}` : own;
    return answer(request, { ...caller, conversation }, owner).finally(caller.end);
  }

  server.fallbackRequestHandler = handle;
  // The SDK refuses these in 2026-07-28, whose core dropped them, unless each has its own handler.
  for (const method of era === "modern" ? Object.keys(tasks.methods) : []) {
    server.setRequestHandler(method, { params: z.looseObject({}) }, (params, context) =>
      handle({ method, params }, context),
    );
  }
  server.fallbackNotificationHandler = async ({ method, params }) => {
    // A request with no id looks like a notification, and a lax server would carry it out.
    if (!method.startsWith("notifications/")) return;
    await front.notify({ method, params });
  };
  return server;
}
