import type { MiddlewareHandler } from "hono";
import { identifier } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { isRunning } from "../gate/monitoring.ts";
import type { Actor } from "../people/actor.ts";
import { Buckets } from "./buckets.ts";
import type { AppEnv } from "./context.ts";

export const DEFAULT_RATE = 1000;

const ABOUT_A_RUN = /^\/v1\/actions\/([^/]+)\/(heartbeat|report)$/;

/**
 * Limits each key, and each person, to `rate` requests a second on this node. A refused heartbeat
 * or report would turn a sound run into an unknown one, so those are counted apart; and if even
 * that share is spent, each action that the caller is really running has one of its own.
 */
export function limitRate(core: Core, rate: number): MiddlewareHandler<AppEnv> {
  const buckets = new Buckets(rate, core.now);

  async function admits(actor: Actor, path: string): Promise<boolean> {
    const [, id, step] = ABOUT_A_RUN.exec(path) ?? [];
    if (id === undefined) return buckets.take(actor.id);
    if (buckets.take(`${actor.id} runs`)) return true;
    if (!identifier.safeParse(id).success) return false;
    return (await isRunning(core, actor, id)) && buckets.take(`${actor.id} ${step} ${id}`);
  }

  return async (c, next) => {
    if (await admits(c.var.actor, c.req.path)) return next();
    const message = `This credential is over its limit of ${rate} requests a second. Nothing was done.`;
    throw new AskfirstError("rate_limited", message);
  };
}
