import { pause } from "../../client/retry.ts";
import { messageOf } from "../../fault.ts";
import type { Guard } from "./guard.ts";
import { NotSignedIn } from "./sign-in.ts";
import { within } from "./timeout.ts";

/** How long one server may keep a client waiting for what all of them offer. */
const PATIENCE_MS = 8000;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60_000;

export interface MemberParts {
  closing: AbortSignal;
  /** A server that was left out of a list can now be listed. */
  returned(): void;
  notice(message: string): void;
}

/** One of a gateway's servers. While it is down or slow, it is left out and not waited for. */
export class Member {
  readonly guard: Guard;
  /** What a person can do, while it is left out for want of a sign-in. */
  signInNeeded: string | undefined;
  readonly #parts: MemberParts;
  #away: "slow" | "down" | undefined;

  constructor(guard: Guard, parts: MemberParts) {
    this.guard = guard;
    this.#parts = parts;
  }

  /** What `ask` gives, or nothing if the server fails or is late. */
  async ifPresent<Value>(ask: (guard: Guard) => Promise<Value>): Promise<Value | undefined> {
    if (this.#away) return undefined;
    try {
      const done = await within(PATIENCE_MS, ask(this.guard), this.#parts.closing);
      if (done) return done.value;
      this.#leave("slow", `The MCP server ${this.guard.upstream.name} is slow to answer.`);
    } catch (error) {
      if (error instanceof NotSignedIn) this.signInNeeded = error.message;
      this.#leave("down", messageOf(error));
    }
    return undefined;
  }

  #leave(how: "slow" | "down", why: string): void {
    if (this.#away || this.#parts.closing.aborted) return;
    this.#away = how;
    this.#parts.notice(`${why} Its tools are left out until it answers.`);
    void this.#awaitReturn();
  }

  async #awaitReturn(): Promise<void> {
    const { closing, returned } = this.#parts;
    let ms = FIRST_RETRY_MS;
    if (this.#away === "down") await pause(ms, closing);
    while (!closing.aborted) {
      if (await this.guard.catalog.relisted().catch(() => {})) {
        this.#away = undefined;
        this.signInNeeded = undefined;
        return returned();
      }
      ms = Math.min(ms * 2, LONGEST_RETRY_MS);
      await pause(ms, closing);
    }
  }
}
