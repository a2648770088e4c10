export const states = [
  "pending",
  "approved",
  "running",
  "succeeded",
  "failed",
  "unknown",
  "blocked",
  "rejected",
  "expired",
  "cancelled",
  "handled",
] as const;

export type State = (typeof states)[number];

/** Executors look for work in `approved`, so an observed call waits there. It is never called that. */
export function shownState<Own extends State>(state: Own, isObserved: boolean): Own | "observed" {
  return state === "approved" && isObserved ? "observed" : state;
}

export const urgencies = ["low", "normal", "high", "critical"] as const;

export type Urgency = (typeof urgencies)[number];

const successors: Partial<Record<State, readonly State[]>> = {
  pending: ["approved", "rejected", "expired", "cancelled", "blocked", "handled"],
  approved: ["running", "expired", "cancelled", "blocked", "pending"],
  running: ["succeeded", "failed", "unknown"],
  unknown: ["succeeded", "failed"],
};

export function mayFollow(from: State, to: State): boolean {
  return from === to || (successors[from]?.includes(to) ?? false);
}

/** Nothing has run yet, and something still may. */
export function isWaiting(state: State): boolean {
  return state === "pending" || state === "approved";
}

/** A deadline is running. */
export function isOpen(state: State): boolean {
  return isWaiting(state) || state === "running";
}

/** It has had an effect, or may have. */
export function mayHaveRun(state: State): boolean {
  return ["running", "succeeded", "unknown", "handled"].includes(state);
}
