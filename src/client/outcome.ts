import type { Action } from "../actions/action.ts";
import type { State } from "../actions/state.ts";
import type { Json } from "../json/value.ts";

/**
 * Throw this from a handler that certainly had no effect, such as on a declined card. The action
 * becomes `failed` and its budget is released; the message is stored and shown to the agent.
 */
export class NoEffectError extends Error {
  override name = "NoEffectError";
}

interface Ending extends Omit<Action, "state" | "result"> {
  /** Set if the handler ran here but the gate could not be told. The gate will show `unknown`. */
  reportError?: unknown;
}

export interface Succeeded<Result> extends Ending {
  state: "succeeded";
  /**
   * What the handler returned. If it ran elsewhere or earlier, this is the stored JSON form, which
   * is absent for a result that the gate does not keep.
   */
  result: Result;
}

export interface NotSucceeded extends Ending {
  state: Exclude<State, "succeeded">;
  result?: Json | undefined;
  /** What the handler threw, if it ran here. */
  error?: unknown;
}

/** The action as a guarded call leaves it. `message` tells the model what to do next. */
export type Outcome<Result = unknown> = Succeeded<Result> | NotSucceeded;

/** For an action that did not run here. The caller vouches for the type of a stored result. */
export function outcomeOf<Result>(action: Action): Outcome<Result> {
  return action as Outcome<Result>;
}
