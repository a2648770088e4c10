import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import type { Actor } from "../people/actor.ts";
import type { RequestContext } from "./context.ts";

/**
 * Turns a request into the actor behind it, or throws `unauthorized`. Open streams and long polls
 * call it again, so it must not use a credential up.
 */
export type Identify = (c: RequestContext, core: Core) => Promise<Actor>;

export const identifyByBearer: Identify = async (c, core) => {
  const secret = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  if (secret === undefined) {
    const how = "Send an API key or a personal token in the header Authorization: Bearer KEY.";
    throw new AskfirstError("unauthorized", how);
  }
  return core.authenticate(secret, "http");
};
