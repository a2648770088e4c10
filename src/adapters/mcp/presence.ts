import { pause } from "../../client/retry.ts";
import { messageOf } from "../../fault.ts";
import { within } from "./timeout.ts";

/** How long one server may keep a client waiting for what all of them offer. */
const PATIENCE_MS = 5000;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60_000;

export interface PresenceParts {
  server: string | undefined;
  /** What is left out meanwhile, such as "tools". */
  what: string;
  /** Resolves if the server answers again. */
  probe(): Promise<unknown>;
  closing: AbortSignal;
  /** What was left out of a list can now be listed. */
  returned(): void;
  notice(message: string): void;
}

/** Whether a server answers. While it is down or slow, it is left out and not waited for. */
export class Presence {
  readonly #parts: PresenceParts;
  /** Aborted while it is away, which also ends the waits that began before. */
  #present = new AbortController();
  /** What it failed with, while it is away for that. */
  failure: unknown;

  constructor(parts: PresenceParts) {
    this.#parts = parts;
  }

  get isAway(): boolean {
    return this.#present.signal.aborted;
  }

  /** What `ask` gives, or nothing if the server fails or is late. */
  async ifPresent<Value>(ask: () => Promise<Value>): Promise<Value | undefined> {
    if (this.isAway) return undefined;
    const { server, closing } = this.#parts;
    const present = this.#present;
    try {
      const done = await within(PATIENCE_MS, ask(), AbortSignal.any([closing, present.signal]));
      if (done) return done.value;
      this.#leave(present, `The MCP server ${server} is slow to answer.`);
    } catch (error) {
      this.#leave(present, messageOf(error), error);
    }
    return undefined;
  }

  #leave(present: AbortController, why: string, failure?: unknown): void {
    const { what, closing, notice } = this.#parts;
    if (present.signal.aborted || closing.aborted) return;
    present.abort();
    this.failure = failure;
    notice(`${why} Its ${what} are left out until it answers.`);
    void this.#awaitReturn();
  }

  async #awaitReturn(): Promise<void> {
    const { probe, closing, returned } = this.#parts;
    let ms = FIRST_RETRY_MS;
    if (this.failure) await pause(ms, closing);
    while (!closing.aborted) {
      try {
        await probe();
      } catch {
        ms = Math.min(ms * 2, LONGEST_RETRY_MS);
        await pause(ms, closing);
        continue;
      }
      this.#present = new AbortController();
      this.failure = undefined;
      return returned();
    }
  }
}
