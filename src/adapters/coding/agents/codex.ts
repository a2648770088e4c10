import { homedir } from "node:os";
import { join } from "node:path";
import { promptIn, text, unknownEvent } from "../event.ts";
import { filesIn, patchInLine, patching } from "../patch.ts";
import { beforeCallOf, same, type ToolTable } from "../tool-table.ts";
import type { CodingAgent } from "./agent.ts";

const tools: ToolTable = {
  apply_patch: patching("command"),
  // It applies such a line itself, as it does a call of that tool.
  Bash: {
    tool: "Patch",
    derive({ command, ...args }) {
      const patch = typeof command === "string" ? patchInLine(command) : undefined;
      return patch === undefined ? undefined : { ...args, patch, ...filesIn(patch) };
    },
  },
  view_image: { tool: "Read", rename: { path: "file_path" }, omit: ["detail"] },
  ...same("TodoWrite", "update_plan get_goal create_goal update_goal"),
  ...same("AskUserQuestion", "request_user_input"),
  ...same("ToolSearch", "tool_search"),
  ...same("WebSearch", "web_search"),
  ...same("Agent", "spawn_agent resume_agent"),
  ...same("ListAgents", "list_agents list_agent_models"),
  ...same("TaskOutput", "wait_agent"),
  ...same("SendMessage", "send_input send_message followup_task"),
  ...same("TaskStop", "close_agent interrupt_agent"),
  ...same("ListMcpResourcesTool", "list_mcp_resources list_mcp_resource_templates"),
  ...same("ReadMcpResourceTool", "read_mcp_resource"),
};

export const codexHome = () => process.env.CODEX_HOME || join(homedir(), ".codex");

export const codex: CodingAgent = {
  name: "codex",
  title: "Codex",
  file: ".codex/hooks.json",
  events: { gating: ["PreToolUse"], others: ["PostToolUse", "UserPromptSubmit"] },
  settings: {
    entry: (command, timeout) => ({
      hooks: [{ type: "command", command, ...(timeout && { timeout }) }],
    }),
  },
  nextStep:
    "Codex skips a hook until you trust it. Start codex here, trust the folder, and trust the hooks under /hooks.",
  ownFiles: (project) =>
    [codexHome(), join(project, ".codex")].flatMap((folder) => [
      join(folder, "hooks.json"),
      join(folder, "config.toml"),
    ]),

  read(given) {
    const session = text(given, "session_id");
    switch (given.hook_event_name) {
      case "UserPromptSubmit":
        return promptIn(session, given.agent_id ? undefined : given.prompt);
      case "PreToolUse":
        return beforeCallOf(tools, {
          session,
          id: text(given, "tool_use_id"),
          // For a command this is already the folder that the model chose.
          cwd: text(given, "cwd"),
          tool: text(given, "tool_name"),
          input: given.tool_input,
        });
      case "PostToolUse": {
        const id = text(given, "tool_use_id");
        return { name: "PostToolUse", session, id, response: given.tool_response };
      }
      default:
        throw unknownEvent(codex.events);
    }
  },

  write(answer) {
    const { systemMessage, hookSpecificOutput: output } = answer;
    // It counts an `allow` that changes nothing as a hook that failed.
    return output?.permissionDecision === "allow" && !output.updatedInput
      ? { systemMessage }
      : answer;
  },
};
