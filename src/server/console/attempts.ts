import { getConnInfo } from "@hono/node-server/conninfo";
import { AskfirstError } from "../../fault.ts";
import type { RequestContext } from "../context.ts";

const MOST_FAILURES = 10;
const WINDOW_MS = 60_000;
const MOST_ADDRESSES = 10_000;

/** Limits failed sign-ins from one address. Each process counts for itself. */
export class Attempts {
  readonly #failures = new Map<string, number>();
  readonly #now: () => number;
  readonly #behindProxy: boolean;
  #since = 0;

  constructor(now: () => number, behindProxy: boolean) {
    this.#now = now;
    this.#behindProxy = behindProxy;
  }

  async limit<Result>(c: RequestContext, attempt: () => Promise<Result>): Promise<Result> {
    if (this.#now() - this.#since >= WINDOW_MS || this.#failures.size >= MOST_ADDRESSES) {
      this.#failures.clear();
      this.#since = this.#now();
    }
    const address = this.#addressOf(c);
    const count = () => this.#failures.get(address) ?? 0;
    if (count() >= MOST_FAILURES) {
      throw new AskfirstError("rate_limited", "Too many failed sign-ins. Try again in a minute.");
    }
    try {
      return await attempt();
    } catch (error) {
      this.#failures.set(address, count() + 1);
      throw error;
    }
  }

  #addressOf(c: RequestContext): string {
    // Only the last entry is the proxy's own word; the caller wrote the rest.
    const forwarded = c.req.header("x-forwarded-for")?.split(",").at(-1)?.trim();
    return (this.#behindProxy && forwarded) || (getConnInfo(c).remote.address ?? "");
  }
}
