import type { Action } from "../../actions/action.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { BeforeCall } from "./event.ts";

export interface HookAnswer {
  /** Shown to the person at the terminal. */
  systemMessage?: string;
  hookSpecificOutput?: {
    hookEventName: BeforeCall["name"];
    permissionDecision: "allow" | "ask" | "deny";
    permissionDecisionReason: string;
    updatedInput?: JsonObject;
    additionalContext?: string;
  };
}

export function deny(reason: string, systemMessage?: string): HookAnswer {
  const decision = { permissionDecision: "deny", permissionDecisionReason: reason } as const;
  return { systemMessage, hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } };
}

/** Claude Code takes an answer only under the name of the event that it sent. */
export function answering(name: BeforeCall["name"], answer: HookAnswer): HookAnswer {
  const { hookSpecificOutput: output } = answer;
  return output ? { ...answer, hookSpecificOutput: { ...output, hookEventName: name } } : answer;
}

/** Has Claude Code show its own prompt, with why the gate asks. */
export function prompting({ basis }: Action): HookAnswer {
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "ask",
      permissionDecisionReason: `askfirst: ${basis.message}`,
    },
  };
}

export function editNotTaken(args: Json): HookAnswer {
  return deny(
    `A reviewer changed this call, and the agent cannot be given that change, so nothing ran. Tell the user. The reviewer wanted: ${JSON.stringify(args).slice(0, 2000)}`,
  );
}

export function approval(
  { originalArgs, votes }: Action,
  masked: Json,
  input: JsonObject | undefined,
): HookAnswer {
  const shown = JSON.stringify(masked).replace(/^(.{2000}).+/s, "$1…");
  const edited = originalArgs !== undefined && {
    additionalContext: `A reviewer changed this call's arguments. Tell the user, and do not send the original call again. What runs: ${shown}`,
  };
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      permissionDecisionReason: `Approved by ${votes.map(({ by }) => by).join(", ")}.`,
      updatedInput: input,
      ...edited,
    },
  };
}

export function refusal(action: Action): HookAnswer {
  const { id, state, mode, url, userMessage, message } = action;
  if (state !== "pending" || mode === "suggest") return deny(message);
  // Nothing else will run it, so here the model does have to send the call again.
  const where = url ?? `askfirst approve ${id}`;
  return deny(
    `Not run yet. ${userMessage} ${action.reason.message} Do not work around it. Tell the user, who can review it with: ${where}. Once it is approved, send exactly the same call again.`,
    `${userMessage} Review it with: ${where}`,
  );
}
