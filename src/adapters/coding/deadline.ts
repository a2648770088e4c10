export const DEFAULT_WAIT = "45s";

/** How long past its wait the hook gives the gate. */
export const GRACE_MS = 10_000;

/** The time-out, in seconds, to give the agent, so that the hook's own deadlines come first. */
export function hostTimeout(waitMs: number): number {
  return Math.ceil((waitMs + 4 * GRACE_MS) / 1000);
}
