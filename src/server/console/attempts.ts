import { AskfirstError } from "../../fault.ts";
import type { RequestContext } from "../context.ts";
import { addressOf } from "../strangers.ts";

const MOST_FAILURES = 10;
const WINDOW_MS = 60_000;
const MOST_ADDRESSES = 10_000;

/**
 * Limits failed sign-ins from one address. Each process counts for itself. A sound one always gets
 * in: its secret is too long to guess, and its owner may share an address with whoever is trying.
 */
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
    try {
      return await attempt();
    } catch (error) {
      const address = addressOf(c, this.#behindProxy);
      const failures = (this.#failures.get(address) ?? 0) + 1;
      this.#failures.set(address, failures);
      if (failures <= MOST_FAILURES) throw error;
      const message = "Too many sign-ins from this address have failed, and so did this one.";
      throw new AskfirstError("rate_limited", message);
    }
  }
}
