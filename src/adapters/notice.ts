import type { Action } from "../actions/action.ts";
import type { State } from "../actions/state.ts";
import { messageOf } from "../fault.ts";

/** What the model gets in place of a tool's own result, unless the call ran as it was proposed. */
export interface Notice<Result = unknown> {
  /** The action's state, or `unavailable` if the gate gave no decision. */
  askfirst: State | "unavailable";
  /** The action's id. */
  id?: string;
  /** Tells the model what to do next. */
  message: string;
  /** Tells the end user what became of the call. */
  userMessage: string;
  /** What the tool returned, if it ran with a reviewer's arguments. */
  result?: Result;
  /** What a tool that had no effect threw. */
  error?: string;
}

/** Tells a notice from a tool's own result. */
export function isNotice(output: unknown): output is Notice {
  return typeof output === "object" && output !== null && "askfirst" in output;
}

const NOT_RUN: State[] = ["pending", "blocked", "rejected", "expired", "cancelled", "handled"];
const MOST_REMEMBERED = 10_000;

/** The tools of the notices given here, by action. Any tool's output could look like one. */
const notRun = new Map<string, string>();

/** Whether a tool's output in a conversation is the gate's word that the tool did not run. */
export function saysNotRun(tool: string | undefined, output: unknown): boolean {
  const written = typeof output === "string" && /^\{"askfirst":"(\w+)","id":"(\w+)"/.exec(output);
  const [, state, id = ""] = written || (isNotice(output) ? ["", output.askfirst, output.id] : []);
  return tool !== undefined && notRun.get(id) === tool && NOT_RUN.some((each) => each === state);
}

export function noticeOf<Result>(
  action: Pick<Action, "id" | "tool" | "state" | "message" | "userMessage">,
): Notice<Result> {
  const { id, tool, state, message, userMessage } = action;
  if (NOT_RUN.includes(state)) notRun.set(id, tool);
  const [oldest] = notRun.keys();
  if (notRun.size > MOST_REMEMBERED && oldest !== undefined) notRun.delete(oldest);
  return { askfirst: state, id, message, userMessage };
}

export function unavailable<Result>(error: unknown): Notice<Result> {
  return {
    askfirst: "unavailable",
    message: `Not run, because the gate gave no decision: ${messageOf(error).replace(/\.?$/, ".")} Do not work around it. Tell the user.`,
    userMessage: "This could not be checked just now, so it was not done.",
  };
}
