import type { Action } from "../actions/action.ts";
import { waitMs } from "../client/wait.ts";

export interface ResumeOptions {
  /** How long to wait for every held call to be decided: seconds, or `10m`. Default 0. */
  wait?: number | string | undefined;
}

export interface Resumption<Input> {
  /** What to hand to the framework. Undefined while there is nothing for it to do. */
  input: Input | undefined;
  /** The calls that still wait for a person. Each has a `userMessage`. */
  pending: Action[];
}

/** The seconds left of one wait that several calls share. */
export function countdown(wait: ResumeOptions["wait"]): () => number {
  const deadline = performance.now() + waitMs(wait);
  return () => Math.max(0, deadline - performance.now()) / 1000;
}
