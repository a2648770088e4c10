import { homedir } from "node:os";
import { join } from "node:path";
import { isJsonObject } from "../../../json/value.ts";
import { promptIn, text, unknownEvent } from "../event.ts";
import { patching } from "../patch.ts";
import { beforeCallOf, same, type ToolTable, withoutEmptyPath } from "../tool-table.ts";
import type { CodingAgent } from "./agent.ts";

const file = { filePath: "file_path" };

const tools: ToolTable = {
  bash: { tool: "Bash", folder: ["workdir"] },
  write: { tool: "Write", rename: file },
  edit: {
    tool: "Edit",
    rename: {
      ...file,
      oldString: "old_string",
      newString: "new_string",
      replaceAll: "replace_all",
    },
  },
  apply_patch: patching("patchText"),
  read: { tool: "Read", rename: file },
  glob: { tool: "Glob", derive: withoutEmptyPath },
  // It ignores what is omitted here, so that must not narrow the search that the gate judges.
  grep: {
    tool: "Grep",
    omit: ["paths", "glob", "type"],
    derive: (args) => ({ ...args, output_mode: "content" }),
  },
  webfetch: {
    tool: "WebFetch",
    omit: ["format", "timeout"],
    derive: (args) => ({ prompt: "", ...args }),
  },
  ...same("WebSearch", "websearch codesearch"),
  ...same("TodoWrite", "todowrite"),
  ...same("Agent", "task"),
  ...same("Skill", "skill"),
  ...same("AskUserQuestion", "question"),
  ...same("LSP", "lsp"),
  ...same("EnterPlanMode", "plan_enter"),
  ...same("ExitPlanMode", "plan_exit"),
};

/** How it begins an error that it gives before a tool has touched anything. */
const NO_EFFECT =
  /^(?:The user (?:rejected permission|has specified a rule)|Could not find oldString|Found multiple matches|apply_patch verification failed)/;

/** Its events are those that [the plugin](./opencode-plugin.ts) sends. */
export const opencode: CodingAgent = {
  name: "opencode",
  title: "opencode",
  file: ".opencode/plugins/askfirst.js",
  events: { gating: ["tool.execute.before"], others: ["tool.execute.after", "chat.message"] },
  ownFiles(project) {
    const { XDG_CONFIG_HOME: config, OPENCODE_CONFIG_DIR: custom, OPENCODE_CONFIG } = process.env;
    const settings = ["opencode.json", "opencode.jsonc"];
    const folders = [
      join(project, ".opencode"),
      join(homedir(), ".opencode"),
      join(config || join(homedir(), ".config"), "opencode"),
      ...(custom ? [custom] : []),
    ];
    // Plugins and tools run inside opencode, beside the hook.
    const names = [...settings, "plugin", "plugins", "tool", "tools"];
    return [
      ...folders.flatMap((folder) => names.map((name) => join(folder, name))),
      ...settings.map((name) => join(project, name)),
      ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ];
  },

  read(given) {
    const session = text(given, "sessionID");
    switch (given.event) {
      case "chat.message": {
        const parts = Array.isArray(given.parts) ? given.parts.filter(isJsonObject) : [];
        const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
        const said = given.isSubagent ? undefined : typed.map((part) => part.text).join("\n");
        return { ...promptIn(session, said), hasOtherText: typed.length < parts.length };
      }
      case "tool.execute.before": {
        const [id, tool, cwd] = [text(given, "callID"), text(given, "tool"), text(given, "cwd")];
        return beforeCallOf(tools, { session, id, tool, cwd, input: given.args });
      }
      case "tool.execute.after": {
        const { output: response, exit, error } = given;
        const named = { session, id: text(given, "callID") };
        if (typeof error === "string") {
          return { name: "PostToolUseFailure", ...named, error, noEffect: NO_EFFECT.test(error) };
        }
        const exitCode = typeof exit === "number" ? exit : undefined;
        return { name: "PostToolUse", ...named, response, exitCode };
      }
      default:
        throw unknownEvent(opencode.events);
    }
  },

  write({ hookSpecificOutput: output }) {
    return output?.permissionDecision === "deny"
      ? { decision: "deny", reason: output.permissionDecisionReason }
      : { decision: "allow", args: output?.updatedInput };
  },
};
