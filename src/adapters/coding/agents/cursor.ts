import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { JsonObject } from "../../../json/value.ts";
import { type BeforeCall, isBeforeCall, promptIn, text, unknownEvent } from "../event.ts";
import { nameOf } from "../memory.ts";
import { beforeCallOf, folderFrom, type ToolTable, withoutEmptyPath } from "../tool-table.ts";
import type { CodingAgent } from "./agent.ts";

const rename = { path: "file_path" };

const tools: ToolTable = {
  Shell: { tool: "Bash", folder: ["working_directory", "cwd"] },
  Write: { tool: "Write", rename: { ...rename, contents: "content" } },
  StrReplace: { tool: "Edit", rename },
  Delete: { tool: "Delete", rename },
  Read: { tool: "Read", rename },
  ReadFile: { tool: "Read", rename },
  Grep: {
    tool: "Grep",
    rename: { file_path: "path" },
    derive: (args) => ({ output_mode: "content", ...args }),
  },
  Glob: {
    tool: "Glob",
    rename: { glob_pattern: "pattern", target_directory: "path" },
    derive: withoutEmptyPath,
  },
  List: { tool: "LS", rename: { file_path: "path" } },
  WebFetch: { tool: "WebFetch", derive: (args) => ({ prompt: "", ...args }) },
  ReadLints: { tool: "LSP" },
  AskQuestion: { tool: "AskUserQuestion" },
};

export const cursor: CodingAgent = {
  name: "cursor",
  title: "Cursor",
  file: ".cursor/hooks.json",
  events: {
    gating: ["preToolUse", "beforeReadFile"],
    others: ["postToolUse", "postToolUseFailure", "beforeSubmitPrompt"],
  },
  settings: {
    entry: (command, timeout) => ({ command, ...(timeout && { timeout, failClosed: true }) }),
    required: { version: 1 },
  },
  nextStep: "Cursor runs a project's hooks only in a workspace that you have told it to trust.",
  ownFiles: (project) => [project, homedir()].map((at) => join(at, ".cursor", "hooks.json")),

  read(given) {
    const session = text(given, "conversation_id");
    switch (given.hook_event_name) {
      case "beforeSubmitPrompt":
        return promptIn(session, given.prompt);
      case "preToolUse": {
        const [id, tool] = [text(given, "tool_use_id"), text(given, "tool_name")];
        const call = { session, id, tool, cwd: folderOf(given), input: given.tool_input };
        // No edit: if Cursor ignored one, the call would run as the model sent it.
        const event = { ...beforeCallOf(tools, call), edit: () => undefined };
        return event.tool === "Read" ? { ...event, announces: readOf(event) } : event;
      }
      // Some reads come only as this event, and the others come as both.
      case "beforeReadFile": {
        const input = { file_path: text(given, "file_path") };
        const event = beforeCallOf(tools, { session, tool: "Read", cwd: folderOf(given), input });
        return { ...event, edit: () => undefined, isLast: true, repeats: readOf(event) };
      }
      case "postToolUse": {
        const id = text(given, "tool_use_id");
        return { name: "PostToolUse", session, id, response: given.tool_output };
      }
      case "postToolUseFailure": {
        const [id, error] = [text(given, "tool_use_id"), String(given.error_message)];
        const noEffect = given.failure_type === "permission_denied";
        return { name: "PostToolUseFailure", session, id, error, noEffect };
      }
      default:
        throw unknownEvent(cursor.events);
    }
  },

  write({ systemMessage, hookSpecificOutput: output }, event) {
    if (event.name === "UserPromptSubmit") return { continue: true };
    if (!isBeforeCall(event)) return {};
    if (output?.permissionDecision !== "deny") return { permission: "allow" };
    const reason = output.permissionDecisionReason;
    const forModel = !event.isLast && { agent_message: reason };
    return { permission: "deny", user_message: systemMessage ?? reason, ...forModel };
  },
};

function folderOf({ cwd, workspace_roots: roots }: JsonObject): string {
  const root = (Array.isArray(roots) && roots[0]) || null;
  const folder = text({ cwd: cwd || root }, "cwd");
  const isInRoot = typeof root === "string" && isAbsolute(root) && !isAbsolute(folder);
  return isInRoot ? folderFrom(root, folder) : folder;
}

function readOf({ session, cwd, input }: BeforeCall): string {
  return nameOf(session, "read", resolve(cwd, String(input.file_path)));
}
