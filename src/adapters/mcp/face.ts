import { randomUUID } from "node:crypto";
import { ProtocolError, type Request, Server } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../json/value.ts";
import { callerOf } from "./caller.ts";
import type { Caller, Calls } from "./calls.ts";
import type { Front } from "./front.ts";

const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;

/** No spelling of a tool call may pass unjudged, and a task's result is a tool's result. */
const NEVER_PASSED = /^\W*(?:tools|tasks)\b/i;

export type Era = "legacy" | "modern";

export interface FaceParts {
  front: Front;
  calls: Calls;
  list(): Promise<JsonObject[]>;
  waitMs: number;
}

/** The server that one client talks to. */
export async function faceFor(era: Era, parts: FaceParts): Promise<Server> {
  const { front, calls, list, waitMs } = parts;
  const { info, capabilities, instructions, passesLogLevel } = await front.introduce(era);
  const server = new Server(info, { capabilities, instructions });
  if (passesLogLevel) server.removeRequestHandler("logging/setLevel");

  // Over HTTP with no session, each request has a server of its own.
  const own = randomUUID();

  async function answer({ method, params }: Request, caller: Caller): Promise<JsonObject> {
    if (method === "tools/list") return { tools: await list() };
    if (method === "tools/call") {
      const { conversation = own } = caller;
      if (typeof params?.name === "string")
        return calls.answer(params.name, params.arguments, { ...caller, conversation });
      throw new ProtocolError(INVALID_PARAMS, "Not run. A tool call needs the tool's name.");
    }
    if (NEVER_PASSED.test(method)) throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
    return front.pass({ method, params }, caller);
  }

  server.fallbackRequestHandler = (request, context) => {
    const caller = callerOf(server, context, waitMs, era);
    return answer(request, caller).finally(caller.end);
  };
  server.fallbackNotificationHandler = async ({ method, params }) => {
    // A request with no id looks like a notification, and a lax server would carry it out.
    if (!method.startsWith("notifications/")) return;
    await front.notify({ method, params });
  };
  return server;
}
