import type { Context, Hono } from "hono";
import type { Actor } from "../people/actor.ts";

export interface AppEnv {
  Variables: {
    /** Set under `/v1/`, once the request has shown a credential. */
    actor: Actor;
    /** Checks the same credential again, for a request that stays open. */
    identifyAgain: () => Promise<Actor>;
    /** Aborts when the server starts to close. */
    closing: AbortSignal;
  };
}

export type App = Hono<AppEnv>;

export type RequestContext = Context<AppEnv>;

/** Calls `end` once the caller has gone or the server is closing. Returns how to stop listening. */
export function onDeparture(c: RequestContext, end: () => void): () => void {
  // Not AbortSignal.any, which on Node 20 leaves a trace of every request on the server's signal.
  const signals = [c.req.raw.signal, c.var.closing];
  for (const signal of signals) signal.addEventListener("abort", end);
  if (signals.some((signal) => signal.aborted)) queueMicrotask(end);
  return () => {
    for (const signal of signals) signal.removeEventListener("abort", end);
  };
}
