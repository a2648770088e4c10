import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { badInput } from "../../../fault.ts";
import { quote } from "../../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../../json/value.ts";
import { type AfterCall, exitCodeIn, promptIn, text, unknownEvent } from "../event.ts";
import {
  type AgentCall,
  beforeCallOf,
  idOf,
  same,
  type ToolTable,
  withoutEmptyPath,
} from "../tool-table.ts";
import type { CodingAgent } from "./agent.ts";

const rename = { dir_path: "path" };

const tools: ToolTable = {
  run_shell_command: {
    tool: "Bash",
    rename: { is_background: "run_in_background" },
    omit: ["delay_ms"],
    folder: ["dir_path"],
  },
  write_file: { tool: "Write" },
  replace: { tool: "Edit", rename: { allow_multiple: "replace_all" }, omit: ["instruction"] },
  read_file: { tool: "Read", omit: ["start_line", "end_line"] },
  list_directory: { tool: "LS", rename, omit: ["file_filtering_options"] },
  glob: {
    tool: "Glob",
    rename,
    omit: ["case_sensitive", "respect_git_ignore", "respect_gemini_ignore"],
    derive: withoutEmptyPath,
  },
  grep_search: {
    tool: "Grep",
    rename: { ...rename, include_pattern: "glob", total_max_matches: "head_limit" },
    omit: [
      ...["exclude_pattern", "max_matches_per_file", "case_sensitive", "fixed_strings"],
      ...["context", "before", "after"],
      // It ignores these, so they must not narrow the search that the gate judges.
      ...["path", "paths", "glob", "include", "type"],
    ],
    derive: ({ names_only: namesOnly, ...args }) => ({
      ...args,
      output_mode: namesOnly === true ? "files_with_matches" : "content",
    }),
  },
  web_fetch: { tool: "WebFetch", derive: withAddress },
  ...same("WebSearch", "google_web_search get_internal_docs"),
  ...same("TodoWrite", "write_todos update_topic"),
  ...same("TaskUpdate", "tracker_create_task tracker_update_task tracker_add_dependency"),
  ...same("TaskList", "tracker_get_task tracker_list_tasks tracker_visualize"),
  ...same("BashOutput", "list_background_processes read_background_output"),
  ...same("Agent", "invoke_agent"),
  ...same("StructuredOutput", "complete_task"),
  ...same("Skill", "activate_skill"),
  ...same("AskUserQuestion", "ask_user"),
  ...same("EnterPlanMode", "enter_plan_mode"),
  ...same("ExitPlanMode", "exit_plan_mode"),
  ...same("ListMcpResourcesTool", "list_mcp_resources"),
  ...same("ReadMcpResourceTool", "read_mcp_resource"),
};

/** It fetches every address in its prompt. With more than one, the call asks under its own name. */
function withAddress(args: JsonObject): JsonObject | undefined {
  const words = `${args.url ?? ""} ${args.prompt ?? ""}`.split(/\s+/);
  const [url, another] = new Set(words.filter((word) => word.includes("://")));
  return url && !another ? { prompt: "", ...args, url } : undefined;
}

/** Where it appends the files that a prompt names with `@`. */
const ATTACHED = /\n?--- Content from referenced files ---/;

/** The errors that it gives before it has touched anything. */
const NO_EFFECT = /^(?:edit_|file_not_found|invalid_tool_params|path_not_in|attempt_to_create)/;

export const geminiHome = () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini");

export const gemini: CodingAgent = {
  name: "gemini",
  title: "Gemini CLI",
  file: ".gemini/settings.json",
  events: { gating: ["BeforeTool"], others: ["AfterTool", "BeforeAgent"] },
  settings: {
    entry: (command, timeout) => ({
      hooks: [{ type: "command", command, ...(timeout && { timeout: timeout * 1000 }) }],
    }),
    allowsComments: true,
  },
  nextStep: "Gemini CLI runs a project's hooks only in a folder that you have told it to trust.",
  ownFiles: (project) => [
    join(project, ".gemini", "settings.json"),
    ...["settings.json", "trustedFolders.json"].map((name) => join(geminiHome(), name)),
  ],

  read(given) {
    const session = text(given, "session_id");
    switch (given.hook_event_name) {
      case "BeforeAgent": {
        const [said, attached] = text(given, "prompt").split(ATTACHED);
        return { ...promptIn(session, said), hasOtherText: attached !== undefined };
      }
      case "BeforeTool": {
        const call = callIn(given, session);
        if (Object.hasOwn(tools, call.tool)) requirePlainPaths(call);
        return beforeCallOf(tools, call);
      }
      case "AfterTool":
        return ending(callIn(given, session), given.tool_response);
      default:
        throw unknownEvent(gemini.events);
    }
  },

  write({ systemMessage, hookSpecificOutput: output }) {
    if (output?.permissionDecision === "deny") {
      return { systemMessage, decision: "deny", reason: output.permissionDecisionReason };
    }
    const edited = output?.updatedInput && {
      hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: output.updatedInput },
    };
    return { systemMessage, ...edited };
  },
};

function callIn(given: JsonObject, session: string): AgentCall {
  const { mcp_context: mcp, tool_input: input } = given;
  const tool = isJsonObject(mcp)
    ? `mcp__${text(mcp, "server_name")}__${text(mcp, "tool_name")}`
    : text(given, "tool_name");
  // It only orders the calls of a turn, and any tool may have it.
  const { wait_for_previous: _, ...own } = isJsonObject(input) ? input : {};
  return { session, tool, cwd: text(given, "cwd"), input: isJsonObject(input) ? own : input };
}

/**
 * It drops a leading `@`, decodes `%2e`, and edits a file of the same name in another folder if a
 * relative path leads nowhere. The gate would then judge one file, and the tool open another.
 */
function requirePlainPaths({ tool, input, cwd }: AgentCall): void {
  for (const path of isJsonObject(input) ? [input.file_path, input.dir_path] : []) {
    if (typeof path !== "string") continue;
    const isSought = tool === "replace" && !isAbsolute(path) && !existsSync(resolve(cwd, path));
    if (isSought || /^@|^file:|%[\da-f]{2}|[\\\0]/i.test(path)) {
      throw badInput(
        `Gemini CLI may take ${quote(path)} for another file. Send the call again with the absolute path, and no escapes.`,
      );
    }
  }
}

function ending(call: AgentCall, response: Json | undefined): AfterCall {
  const { llmContent, error } = isJsonObject(response) ? response : {};
  const named = { session: call.session, id: idOf(tools, call) };
  if (isJsonObject(error)) {
    const noEffect = NO_EFFECT.test(String(error.type));
    return { name: "PostToolUseFailure", ...named, error: String(error.message), noEffect };
  }
  const isCommand = call.tool === "run_shell_command";
  const trailer = /\nExit Code: (\d+)\nProcess Group PGID: \d+(?:\n<\/untrusted_context>)?$/;
  const exitCode = isCommand ? exitCodeIn(llmContent, trailer) : undefined;
  return { name: "PostToolUse", ...named, response: contentOf(llmContent), exitCode };
}

/** What the tool returned, without the parts and the tag in which the model is given it. */
function contentOf(content: Json | undefined): Json | undefined {
  const texts = [content].flat().map((part) => (isJsonObject(part) ? part.text : part));
  if (!texts.every((each) => typeof each === "string")) return content;
  const tag = /^<untrusted_context>\n|\n<\/untrusted_context>$/g;
  return texts.map((each) => each.replace(tag, "")).join("\n");
}
