import { setTimeout as sleep } from "node:timers/promises";
import type { Next } from "hono";
import { AskfirstError } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import { callerOf } from "../gate/turns.ts";
import { MAX_REQUEST_BYTES } from "../json/limits.ts";
import type { RequestContext } from "./context.ts";

const MIB = 1024 * 1024;
const SUSPECT_PAUSE_MS = 5;

/** What one caller may have open on a node at once. */
const limits = {
  bytes: { most: 32 * MIB, text: "32 MiB of requests in flight" },
  requests: { most: 2000, text: "2,000 requests in flight" },
  waits: { most: 2000, text: "2,000 open waits" },
  streams: { most: 100, text: "100 open event streams" },
};

type Held = keyof typeof limits;

const ONE_ACTION = /^(?:\/v1|\/console(?:\/v1)?)\/actions\/[^/]+$/;
/** The routes of urgent commands end in their names, but for these. */
const commandsByRoute: readonly [RegExp, string][] = [
  [/\/v1\/freezes$/, "freeze"],
  [/^\/console\/rejection$/, "reject"],
];

function commandOf({ req }: RequestContext): string | undefined {
  if (req.method === "DELETE") return "revoke-key";
  if (req.method !== "POST") return undefined;
  const named = commandsByRoute.find(([route]) => route.test(req.path));
  return named?.[1] ?? req.path.slice(req.path.lastIndexOf("/") + 1);
}

/** Keeps each caller to its share of the node's memory, connections and time. */
export class Shares {
  readonly #core: Core;
  readonly #held = new Map<string, number>();

  constructor(core: Core) {
    this.#core = core;
  }

  async asCredential(c: RequestContext, next: Next): Promise<void> {
    const caller = callerOf(c.var.actor, commandOf(c));
    c.set("holdStream", () => this.#hold(caller, "streams", 1));
    const { method, path } = c.req;
    // The gate itself gives turns to the reads of one action, since they may wait. A turn
    // taken here as well would leave two such requests waiting on each other for ever.
    if (method === "GET" && ONE_ACTION.test(path)) return this.#serve(c, caller, next, "waits");
    if (method !== "GET" && method !== "HEAD") return this.#serve(c, caller, next);
    return this.#serve(c, caller, () => this.#core.turns.read(caller, next));
  }

  /**
   * For a request whose credential, if it has one, is yet to be checked. Nothing is counted until a
   * body is read, since a stranger could use up a count that real users have to pass.
   */
  async asStranger(c: RequestContext, caller: string, next: Next, isSuspect: boolean) {
    const releases: (() => void)[] = [];
    c.set("holdBytes", (bytes) => void releases.push(this.#hold(caller, "bytes", bytes)));
    c.set("turn", () => this.#core.turns.wait(caller));
    try {
      if (isSuspect) await this.#inLine(caller);
      await next();
    } finally {
      for (const release of releases) release();
    }
  }

  /** A line that moves some hundreds of places a second, and leaves the store to those who are known. */
  #inLine(caller: string): Promise<void> {
    return this.#core.turns.read(caller, () => sleep(SUSPECT_PAUSE_MS));
  }

  async #serve(c: RequestContext, caller: string, next: Next, as: Held = "requests") {
    const releases = [this.#hold(caller, as, 1)];
    c.set("holdBytes", (bytes) => void releases.push(this.#hold(caller, "bytes", bytes)));
    c.set("turn", () => this.#core.turns.wait(caller));
    try {
      const declared = Number(c.req.header("content-length"));
      // A larger body is refused unread.
      if (declared <= MAX_REQUEST_BYTES) c.var.holdBytes(declared);
      await next();
    } finally {
      for (const release of releases) release();
    }
  }

  #hold(caller: string, what: Held, amount: number): () => void {
    const key = `${what}\n${caller}`;
    const add = (change: number) => {
      const held = (this.#held.get(key) ?? 0) + change;
      if (held > 0) this.#held.set(key, held);
      else this.#held.delete(key);
    };
    const { most, text } = limits[what];
    if ((this.#held.get(key) ?? 0) + amount > most) {
      const message = `This caller is at its limit of ${text}. Nothing was done; let some finish.`;
      throw new AskfirstError("rate_limited", message);
    }
    add(amount);
    return () => add(-amount);
  }
}
