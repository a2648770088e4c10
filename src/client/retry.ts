import { setTimeout as sleep } from "node:timers/promises";
import { AskfirstError, type FaultCode } from "../fault.ts";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** A fault from a remote gate that said when to try again. */
export class RetryLaterError extends AskfirstError {
  readonly retryAfterMs: number;

  constructor(code: FaultCode, message: string, retryAfterMs: number) {
    super(code, message);
    this.retryAfterMs = retryAfterMs;
  }
}

export function retryAfterOf(error: unknown): number {
  return error instanceof RetryLaterError ? error.retryAfterMs : 0;
}

export function hasCode(error: unknown, ...codes: FaultCode[]): error is AskfirstError {
  return error instanceof AskfirstError && codes.includes(error.code);
}

/** The same request may succeed later. It may also have taken effect already. */
export function isTransient(error: unknown): boolean {
  return (
    error instanceof RetryLaterError ||
    wasTurnedAway(error) ||
    hasCode(error, "unreachable", "store_unavailable", "internal")
  );
}

/** The gate turned the request away before it did anything, so any request may be sent again. */
export function wasTurnedAway(error: unknown): boolean {
  return hasCode(error, "rate_limited", "overloaded");
}

/** Waits, or returns early when `signal` aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {});
}

export interface Retry {
  /** No try starts later than this many milliseconds after the first failure. */
  forMs: number;
  when(error: unknown): boolean;
  signal?: AbortSignal | undefined;
}

/** Repeats `work`, which must be idempotent, with growing and jittered pauses. */
export async function retrying<Value>(work: () => Promise<Value>, retry: Retry): Promise<Value> {
  let deadline: number | undefined;
  for (let backoff = FIRST_PAUSE_MS; ; backoff = Math.min(backoff * 2, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      deadline ??= performance.now() + retry.forMs;
      const ms = retryAfterOf(error) + backoff * (0.5 + Math.random() / 2);
      if (!retry.when(error) || performance.now() + ms > deadline) throw error;
      await pause(ms, retry.signal);
      retry.signal?.throwIfAborted();
    }
  }
}
