import type { Context, Hono, MiddlewareHandler } from "hono";
import type { Actor } from "../people/actor.ts";

export interface AppEnv {
  Variables: {
    /** Set under `/v1/`, once the request has shown a credential. */
    actor: Actor;
    /** Checks the same credential again, for a request that stays open. */
    identifyAgain: () => Promise<Actor>;
    /** Aborts when the server starts to close. */
    closing: AbortSignal;
    /** Holds a request to its credential's limits. Whoever sets `actor` passes the request to it. */
    limit: MiddlewareHandler<AppEnv>;
    /** Counts part of a body against what its sender may have in flight, or throws. */
    holdBytes: (bytes: number) => void;
    /** Counts an event stream against its credential, or throws. Returns how to end that. */
    holdStream: () => () => void;
    /** Resolves when it is the sender's turn to have a body parsed. */
    turn: () => Promise<void>;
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
