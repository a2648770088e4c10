import { AskfirstError } from "../../fault.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";

interface OfCall {
  session: string;
  /** The model's id for the call. */
  id: string;
}

/** The events that can stop something from running. A skill's inline shell has its own. */
export const gatingEvents = ["PreToolUse", "PreSkillShellCommand"] as const;

export interface BeforeCall extends OfCall {
  name: (typeof gatingEvents)[number];
  tool: string;
  input: JsonObject;
  cwd: string;
  permissionMode?: string | undefined;
}

export interface Prompted {
  name: "UserPromptSubmit";
  session: string;
  /** Absent if a timer, a task or another agent sent the prompt. */
  said: string | undefined;
}

export type HookEvent = BeforeCall | AfterCall | Prompted;

export type AfterCall =
  | ({ name: "PostToolUse"; response: Json | undefined } & OfCall)
  | ({ name: "PostToolUseFailure"; error: string } & OfCall)
  | { name: "PostToolBatch"; session: string; calls: { id: string; response: Json }[] }
  | { name: "Interrupt"; session: string; declined: boolean };

export const eventNames = [
  ...gatingEvents,
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "Interrupt",
  "UserPromptSubmit",
] as const;

export function isBeforeCall(event: HookEvent): event is BeforeCall {
  return gatingEvents.some((name) => name === event.name);
}

/** Reads what Claude Code hands to a hook, or throws and names the field that is wrong. */
export function readEvent(given: unknown): HookEvent {
  if (!isJsonObject(given)) throw malformed("it is not a JSON object");
  const name = eventNames.find((known) => known === given.hook_event_name);
  if (!name) throw malformed(`hook_event_name is not one of ${eventNames.join(", ")}`);
  const session = text(given, "session_id");
  if (name === "UserPromptSubmit") return { name, session, said: saidIn(given) };
  if (name === "Interrupt")
    return { name, session, declined: given.reason === "permission_denied" };
  if (name === "PostToolBatch") {
    if (!Array.isArray(given.tool_calls)) throw malformed("tool_calls is not a list");
    const calls = given.tool_calls
      .filter(isJsonObject)
      .map((call) => ({ id: text(call, "tool_use_id"), response: call.tool_response ?? null }));
    return { name, session, calls };
  }
  const id = text(given, "tool_use_id");
  if (name === "PostToolUse") return { name, session, id, response: given.tool_response };
  if (name === "PostToolUseFailure") return { name, session, id, error: String(given.error) };
  const input = given.tool_input;
  if (!isJsonObject(input)) throw malformed("tool_input is not an object");
  const permissionMode =
    typeof given.permission_mode === "string" ? given.permission_mode : undefined;
  const [tool, cwd] = [text(given, "tool_name"), text(given, "cwd")];
  return { name, session, id, input, tool, cwd, permissionMode };
}

function saidIn({ prompt, source = "user", agent_id: subagent }: JsonObject): string | undefined {
  const isUsers = (source === "user" || source === "sdk") && subagent === undefined;
  return isUsers && typeof prompt === "string" ? prompt : undefined;
}

function text(object: JsonObject, field: string): string {
  const value = object[field];
  if (typeof value !== "string" || value === "") throw malformed(`it has no ${field}`);
  return value;
}

function malformed(problem: string): AskfirstError {
  return new AskfirstError("invalid_request", `This is not a hook event: ${problem}.`);
}
