import { isAbsolute } from "node:path";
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
  /** Another call of the session may have the same id. */
  idRecurs?: true;
  /** No event will say how it ended. */
  isLast?: boolean;
  /** One call may come as two events. The second `repeats` the name that the first `announces`. */
  announces?: string;
  repeats?: string;
  /**
   * A reviewer's arguments as the agent takes them, and the call's id from then on. No answer means
   * that it cannot take them. Absent if the agent's arguments are ours.
   */
  edit?(args: JsonObject): { input: JsonObject; id: string } | undefined;
}

export interface Prompted {
  name: "UserPromptSubmit";
  session: string;
  /** Absent if a timer, a task or another agent sent the prompt. */
  said: string | undefined;
  /** It also carries text that the user did not write, such as a file's. */
  hasOtherText?: boolean;
}

export type HookEvent = BeforeCall | AfterCall | Prompted;

export type AfterCall =
  | ({ name: "PostToolUse"; response: Json | undefined; exitCode?: number | undefined } & OfCall)
  | ({ name: "PostToolUseFailure"; error: string; noEffect?: boolean } & OfCall)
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
  const [tool, cwd] = [text(given, "tool_name"), wholeFolder(text(given, "cwd"))];
  // A skill's inline shell cannot be given other words, and no event follows it.
  const inline = name === "PreSkillShellCommand" && { isLast: true, edit: () => undefined };
  return { name, session, id, input, tool, cwd, permissionMode, ...inline };
}

function saidIn({ prompt, source = "user", agent_id: subagent }: JsonObject): string | undefined {
  const isUsers = (source === "user" || source === "sdk") && subagent === undefined;
  return isUsers && typeof prompt === "string" ? prompt : undefined;
}

export function promptIn(session: string, said: Json | undefined): Prompted {
  return { name: "UserPromptSubmit", session, said: typeof said === "string" ? said : undefined };
}

/** The number that an agent appends to a command's output. */
export function exitCodeIn(output: Json | undefined, trailer: RegExp): number | undefined {
  const code = typeof output === "string" && trailer.exec(output.slice(-200))?.[1];
  return code ? Number(code) : undefined;
}

export function unknownEvent(events: Record<string, readonly string[]>): AskfirstError {
  return malformed(`its name is not one of ${Object.values(events).flat().join(", ")}`);
}

export function text(object: JsonObject, field: string): string {
  const value = object[field];
  if (typeof value !== "string" || value === "") throw malformed(`it has no ${field}`);
  return value;
}

/** The gate may run in another folder than the agent, so a relative one says nothing. */
export function wholeFolder(cwd: string): string {
  if (!isAbsolute(cwd)) throw malformed("its cwd is not an absolute path");
  return cwd;
}

export function malformed(problem: string): AskfirstError {
  return new AskfirstError("invalid_request", `This is not a hook event: ${problem}.`);
}
