import { createHash } from "node:crypto";
import { isIPv6 } from "node:net";
import { getConnInfo } from "@hono/node-server/conninfo";
import type { Next } from "hono";
import { routePath } from "hono/route";
import { AskfirstError } from "../fault.ts";
import { Buckets } from "./buckets.ts";
import type { RequestContext } from "./context.ts";
import { problemOf, problemResponse } from "./problem.ts";
import type { Shares } from "./shares.ts";

/** For each address, a second: requests that fail for want of a credential, and each open route. */
const FAILURES = 20;
const OPEN_REQUESTS = 100;
const MOST_KNOWN = 10_000;

/** Whoever is refused here would restart the node, or send it no more requests. */
const PROBES = /^\/(healthz|readyz)$/;
/** A request to these brings something that the node must check before it can call it a stranger's. */
const NEEDS_PROOF = /^\/(v1\/|metrics$|console\/|oidc\/callback$)/;

/** The caller's address. One subscriber has a whole /64 of IPv6. */
export function addressOf(c: RequestContext, behindProxy: boolean): string {
  // Only the last entry is the proxy's own word; the caller wrote the rest.
  const forwarded = behindProxy && c.req.header("x-forwarded-for")?.split(",").at(-1)?.trim();
  // An app that is called without a socket has no address to give.
  const peer = c.env ? getConnInfo(c).remote.address : undefined;
  const address = (forwarded || peer || "").slice(0, 64);
  if (!isIPv6(address) || address.includes(".")) return address;
  const [head = [], tail = []] = address.split("::").map((part) => part.match(/[^:]+/g) ?? []);
  const zeros = Array(8 - head.length - tail.length).fill("0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}

/**
 * Limits requests that have no credential, or a wrong one. Real users may share a stranger's address,
 * so a credential is always looked at, and one that has worked before skips the strangers' queue.
 */
export class Strangers {
  readonly #shares: Shares;
  readonly #behindProxy: boolean;
  readonly #failures = new Buckets(FAILURES, () => performance.now());
  readonly #open = new Buckets(OPEN_REQUESTS, () => performance.now());
  /** Digests of the headers that have passed. They give a place in a queue, and nothing else. */
  readonly #known = new Set<string>();

  constructor(shares: Shares, behindProxy: boolean) {
    this.#shares = shares;
    this.#behindProxy = behindProxy;
  }

  /** Call when a request has shown a sound credential. */
  recognise(c: RequestContext): void {
    const digest = digestOf(c);
    if (!this.#known.has(digest) && this.#known.size >= MOST_KNOWN) {
      const [oldest = ""] = this.#known;
      this.#known.delete(oldest);
    }
    this.#known.add(digest);
  }

  async limit(c: RequestContext, next: Next): Promise<void> {
    const { method, path } = c.req;
    const isRead = method === "GET" || method === "HEAD";
    if (isRead && PROBES.test(path)) return next();
    const address = addressOf(c, this.#behindProxy);
    const caller = `stranger\n${address}`;
    if (isRead && !NEEDS_PROOF.test(path)) {
      const isAdmitted = this.#open.take(`${address} ${routePath(c, -1)}`);
      if (isAdmitted || this.#known.has(digestOf(c))) return next();
      throw tooMany(`${OPEN_REQUESTS} requests a second to this route`);
    }

    const isSuspect = this.#failures.isSpent(address) && !this.#known.has(digestOf(c));
    await this.#shares.asStranger(c, caller, next, isSuspect);
    const { status } = c.res;
    if (c.get("actor") || status < 400 || status >= 500) return;
    this.#known.delete(digestOf(c));
    if (this.#failures.take(address)) return;
    c.error = tooMany(`${FAILURES} requests a second without a valid credential`);
    c.res = problemResponse(problemOf(c.error));
  }
}

function digestOf({ req }: RequestContext): string {
  const shown = req.header("authorization") ?? req.header("cookie") ?? "";
  return createHash("sha256").update(shown).digest("base64");
}

function tooMany(limit: string): AskfirstError {
  return new AskfirstError("rate_limited", `This address is over its limit of ${limit}.`);
}
