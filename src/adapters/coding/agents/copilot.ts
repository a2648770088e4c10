import { homedir } from "node:os";
import { join } from "node:path";
import { parseJson } from "../../../json/parse.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../json/value.ts";
import { exitCodeIn, promptIn, text } from "../event.ts";
import { patching } from "../patch.ts";
import { settingsFiles } from "../settings.ts";
import { beforeCallOf, idOf, same, type ToolTable } from "../tool-table.ts";
import type { CodingAgent } from "./agent.ts";

/** `paths` is one folder, or a list of them. Without it, the search may be of the whole project. */
function inFolders(args: JsonObject): JsonObject {
  const paths = [args.paths || []].flat();
  return { ...args, paths: paths.length > 0 ? paths : ["."] };
}

const tools: ToolTable = {
  bash: {
    tool: "Bash",
    rename: { detach: "run_in_background", requestSandboxBypass: "dangerouslyDisableSandbox" },
    omit: ["shellId", "mode", "initial_wait"],
  },
  powershell: { tool: "PowerShell" },
  create: { tool: "Write", rename: { path: "file_path", file_text: "content" } },
  edit: {
    tool: "Edit",
    rename: { path: "file_path", old_str: "old_string", new_str: "new_string" },
  },
  apply_patch: patching("input"),
  view: {
    tool: "Read",
    rename: { path: "file_path", forceReadLargeFiles: "allow_large" },
    omit: ["view_range"],
  },
  grep: { tool: "Grep", omit: ["include"], derive: inFolders },
  rg: { tool: "Grep", omit: ["include"], derive: inFolders },
  glob: { tool: "Glob", derive: inFolders },
  web_fetch: {
    tool: "WebFetch",
    rename: { start_index: "offset" },
    omit: ["max_length", "raw"],
    derive: (args) => ({ prompt: "", ...args }),
  },
  ...same("WebSearch", "web_search fetch_copilot_cli_documentation"),
  ...same("BashOutput", "read_bash list_bash"),
  ...same("KillShell", "stop_bash"),
  // `sql` keeps the session's own list of things to do.
  ...same("TodoWrite", "update_todo report_intent sql"),
  ...same("TaskList", "session_store_sql"),
  ...same("Agent", "task"),
  ...same("TaskOutput", "read_agent"),
  ...same("ListAgents", "list_agents"),
  ...same("SendMessage", "write_agent"),
  ...same("StructuredOutput", "task_complete"),
  ...same("Skill", "skill"),
  ...same("AskUserQuestion", "ask_user"),
  ...same("ExitPlanMode", "exit_plan_mode"),
};

/** How its own tools begin an error that they give before they have touched anything. */
const NO_EFFECT = /^(?:No match found|Multiple matches found|Path (?:does not|already) exist)/;

export const copilotHome = () => process.env.COPILOT_HOME || join(homedir(), ".copilot");

export const copilot: CodingAgent = {
  name: "copilot",
  title: "Copilot CLI",
  file: ".github/hooks/askfirst.json",
  events: {
    gating: ["preToolUse"],
    others: ["postToolUse", "postToolUseFailure", "userPromptSubmitted"],
  },
  settings: {
    entry: (bash, timeoutSec) => ({ type: "command", bash, ...(timeoutSec && { timeoutSec }) }),
    required: { version: 1 },
  },
  nextStep: "Copilot CLI runs a project's hooks only in a folder that you have told it to trust.",
  ownFiles: (project) => [
    ...["hooks", "copilot/settings.json", "copilot/settings.local.json"].map((name) =>
      join(project, ".github", name),
    ),
    ...["hooks", "settings.json", "config.json"].map((name) => join(copilotHome(), name)),
    // It reads these too.
    ...settingsFiles(project, project),
  ],

  // An event has no name, and is known by its fields.
  read(given) {
    const isSubagents = typeof given.parentAgentId === "string";
    const session = text(given, isSubagents ? "parentAgentId" : "sessionId");
    if (given.toolName === undefined && given.prompt !== undefined) {
      return promptIn(session, isSubagents ? undefined : given.prompt);
    }
    const tool = text(given, "toolName");
    const call = { session, tool, cwd: text(given, "cwd"), input: inputOf(tool, given.toolArgs) };
    const { toolResult: result, error } = given;
    // Taken for an ending, a call would get an empty answer and run.
    if ((result ?? error ?? null) === null) return beforeCallOf(tools, call);

    const named = { session, id: idOf(tools, call) };
    if (!isJsonObject(result) || result.resultType !== "success") {
      const noEffect = Object.hasOwn(tools, tool) && NO_EFFECT.test(String(error));
      return { name: "PostToolUseFailure", ...named, error: String(error), noEffect };
    }
    const response = result.textResultForLlm;
    const exitCode = tool === "bash" ? exitCodeIn(response, /with exit code (\d+)>$/) : undefined;
    return { name: "PostToolUse", ...named, response, exitCode };
  },

  write({ hookSpecificOutput: output }) {
    if (!output) return {};
    const { permissionDecision, permissionDecisionReason, updatedInput } = output;
    return { permissionDecision, permissionDecisionReason, modifiedArgs: updatedInput };
  },
};

/** A patch comes as bare text. Earlier versions send any other tool's arguments as JSON in a text. */
function inputOf(tool: string, args: Json | undefined): Json | undefined {
  if (typeof args !== "string") return args;
  return tool === "apply_patch" && !args.startsWith("{") ? { input: args } : parseJson(args);
}
