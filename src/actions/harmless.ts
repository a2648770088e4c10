import type { Action } from "./action.ts";

/** It scores 0, so a run that fails has certainly had no effect. */
export function isHarmless({ risk }: Pick<Action, "risk">): boolean {
  return risk !== undefined && Object.values(risk).every((score) => score === 0);
}
