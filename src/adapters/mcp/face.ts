import { randomUUID } from "node:crypto";
import {
  ProtocolError,
  type Request,
  Server,
  type ServerCapabilities,
} from "@modelcontextprotocol/server";
import type { JsonObject } from "../../json/value.ts";
import { callerOf } from "./caller.ts";
import type { Caller, Calls } from "./calls.ts";
import { ableTo, untilComplete } from "./questions.ts";
import type { Upstream } from "./upstream.ts";

const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;

/** No spelling of a tool call may pass unjudged, and a task's result is a tool's result. */
const NEVER_PASSED = /^\W*(?:tools|tasks)\b/i;

export type Era = "legacy" | "modern";

export interface FaceParts {
  upstream: Upstream;
  calls: Calls;
  list(): Promise<JsonObject[]>;
  waitMs: number;
}

/** The server that one client talks to. It looks like the guarded one, and passes most things on. */
export async function faceFor(era: Era, parts: FaceParts): Promise<Server> {
  const { upstream, calls, list, waitMs } = parts;
  const real = await upstream.connection();
  const bothLegacy = era === "legacy" && real.getProtocolEra() === "legacy";
  const server = new Server(real.getServerVersion() ?? { name: "askfirst", version: "1" }, {
    capabilities: offered(real.getServerCapabilities() ?? {}, bothLegacy),
    instructions: real.getInstructions(),
  });
  if (bothLegacy) server.removeRequestHandler("logging/setLevel");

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
    const { signal, onprogress, ask, able = {}, retry } = caller;
    const modern = await upstream.ifModern({ _meta: { ...params?._meta, ...ableTo(able) } });
    const send = (more: JsonObject) => {
      const sent = modern ? { ...params, ...modern, ...more } : params;
      return upstream.request({ method, params: sent }, { signal, onprogress });
    };
    return ask ? untilComplete(send, ask) : send(retry);
  }

  server.fallbackRequestHandler = (request, context) => {
    const caller = callerOf(server, context, waitMs, era);
    return answer(request, caller).finally(caller.end);
  };
  server.fallbackNotificationHandler = async ({ method, params }) => {
    // A request with no id looks like a notification, and a lax server would carry it out.
    if (!method.startsWith("notifications/")) return;
    await (await upstream.connection()).notification({ method, params });
  };
  return server;
}

function offered(capabilities: ServerCapabilities, bothLegacy: boolean): ServerCapabilities {
  const { tasks: _, resources, extensions, ...rest } = capabilities;
  return {
    ...rest,
    // The two eras subscribe and extend in different ways, which the proxy does not translate.
    ...(resources && { resources: bothLegacy ? resources : { ...resources, subscribe: false } }),
    ...(extensions && bothLegacy && { extensions }),
    tools: { listChanged: true },
  };
}
