import type {
  Implementation,
  Notification,
  Request,
  ServerCapabilities,
} from "@modelcontextprotocol/server";
import type { JsonObject } from "../../json/value.ts";
import { RESOURCE_READ } from "../../policy/resources/name.ts";
import type { Caller } from "./calls.ts";
import type { Tools } from "./catalog.ts";
import type { Era } from "./face.ts";
import type { Guard } from "./guard.ts";
import { ableTo, untilComplete } from "./questions.ts";
import type { Upstream } from "./upstream.ts";

export const OWN_INFO = { name: "askfirst", version: "1" };

export interface Introduction {
  info: Implementation;
  capabilities: ServerCapabilities;
  instructions: string | undefined;
  /** The server behind answers `logging/setLevel`. */
  passesLogLevel: boolean;
}

/** What stands behind the server that clients talk to: one guarded server, or a gateway's many. */
export interface Front {
  guards: readonly Guard[];
  /** Throws if no server could have that tool. */
  guardOf(tool: string): Guard;
  /** The name under which the policy judges a read of that resource. */
  readerOf(uri: string): Promise<string>;
  introduce(era: Era): Promise<Introduction>;
  /** The tools of each server that has answered, listed anew. */
  tools(): Promise<Tools[]>;
  /** Answers a request that is not about tools. */
  pass(request: Request, caller: Caller): Promise<JsonObject>;
  notify(notification: Notification): Promise<void>;
}

/** It looks like the guarded server, and passes most things on. */
export function singleFront(guard: Guard): Front {
  const { upstream, catalog } = guard;
  return {
    guards: [guard],
    guardOf: () => guard,
    readerOf: async () => RESOURCE_READ,
    async introduce(era) {
      const real = await upstream.connection();
      const bothLegacy = era === "legacy" && real.getProtocolEra() === "legacy";
      return {
        info: real.getServerVersion() ?? OWN_INFO,
        capabilities: offered(real.getServerCapabilities() ?? {}, bothLegacy),
        instructions: real.getInstructions(),
        passesLogLevel: bothLegacy,
      };
    },
    tools: async () => [await catalog.relisted()],
    pass: (request, caller) => passTo(upstream, request, caller),
    notify: async (notification) => (await upstream.connection()).notification(notification),
  };
}

export async function passTo(upstream: Upstream, { method, params }: Request, caller: Caller) {
  const { signal, onprogress, ask, able = {}, retry } = caller;
  const modern = await upstream.ifModern({ _meta: { ...params?._meta, ...ableTo(able) } });
  const send = (more: JsonObject) => {
    const sent = modern ? { ...params, ...modern, ...more } : params;
    return upstream.request({ method, params: sent }, { signal, onprogress });
  };
  return ask ? untilComplete(send, ask) : send(retry);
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
