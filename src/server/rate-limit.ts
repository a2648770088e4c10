import type { MiddlewareHandler } from "hono";
import { identifier } from "../actions/inputs.ts";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import type { Actor } from "../people/actor.ts";
import { readAction } from "../store/actions.ts";
import type { AppEnv } from "./context.ts";
import { problemOf, problemResponse } from "./problem.ts";

export const DEFAULT_RATE = 1000;
/** A quiet key saves up this many seconds' worth of requests. */
const BURST_SECONDS = 5;

const ABOUT_A_RUN = /^\/v1\/actions\/([^/]+)\/(heartbeat|report)$/;

/** Token buckets by name. A full one is the same as none, so only busy ones are kept. */
class Buckets {
  readonly #spent = new Map<string, { tokens: number; at: number }>();
  readonly #rate: number;
  readonly #now: () => number;
  #tidiedAt = -Infinity;

  constructor(rate: number, now: () => number) {
    this.#rate = rate;
    this.#now = now;
  }

  take(name: string): boolean {
    const at = this.#now();
    if (Math.abs(at - this.#tidiedAt) >= BURST_SECONDS * 1000) {
      for (const known of this.#spent.keys()) {
        if (this.#spentAt(known, at) === 0) this.#spent.delete(known);
      }
      this.#tidiedAt = at;
    }
    const spent = this.#spentAt(name, at);
    const allowed = spent + 1 <= this.#rate * BURST_SECONDS;
    this.#spent.set(name, { tokens: spent + Number(allowed), at });
    return allowed;
  }

  /** A clock that was set back refills nothing, and takes nothing either. */
  #spentAt(name: string, now: number): number {
    const { tokens = 0, at = now } = this.#spent.get(name) ?? {};
    return Math.max(0, tokens - (Math.max(0, now - at) / 1000) * this.#rate);
  }
}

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
    const action = await readAction(core.database, actor.tenant, id);
    const awaitsReport = action?.state === "running" || action?.state === "unknown";
    if (!awaitsReport || action.claim?.by !== actor.name) return false;
    return buckets.take(`${actor.id} ${step} ${id}`);
  }

  return async (c, next) => {
    if (await admits(c.var.actor, c.req.path)) return next();
    const message = `This credential is over its limit of ${rate} requests a second. Nothing was done.`;
    c.error = new AskfirstError("rate_limited", message);
    return problemResponse(problemOf(c.error), { "retry-after": "1" });
  };
}
