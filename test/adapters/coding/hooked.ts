import { onTestFinished } from "vitest";
import { HookGate } from "../../../src/cli/start/hook/gate.ts";
import { readHookOptions } from "../../../src/cli/start/hook/options.ts";
import { openGate } from "../../../src/index.ts";
import { enterEmptyFolder, ok } from "../../cli/shell.ts";

/** A project with this agent's hook, which answers in this process. */
export async function hooked(agent, prepare = () => {}) {
  const cwd = enterEmptyFolder();
  await prepare(cwd);
  await ok(`hook install --for ${agent}`);
  const token = await ok("init --email dev@example.com");
  const hook = new HookGate(readHookOptions([`--for=${agent}`, "--wait=0"]));
  const gate = await openGate({ policy: null });
  onTestFinished(() => Promise.all([hook.close(), gate.close()]));
  const send = async (event) => JSON.parse(await hook.answer(JSON.stringify(event)));
  const actions = async () => (await gate.admin().list({ order: "oldest" })).items;
  return { cwd, token, gate, send, actions };
}

/** Each agent's event before a call. */
export const before = {
  codex: (cwd, tool_name, tool_input) => ({
    ...{ hook_event_name: "PreToolUse", session_id: "s", tool_use_id: "call_0" },
    ...{ cwd, tool_name, tool_input },
  }),
  gemini: (cwd, tool_name, tool_input) => ({
    ...{ hook_event_name: "BeforeTool", session_id: "s", timestamp: "2026-01-05T09:00:00Z" },
    ...{ cwd, tool_name, tool_input },
  }),
  cursor: (cwd, tool_name, tool_input) => ({
    ...{ hook_event_name: "preToolUse", conversation_id: "s", tool_use_id: "a" },
    ...{ cursor_version: "3.0.0", cwd: "", workspace_roots: [cwd], tool_name, tool_input },
  }),
  copilot: (cwd, toolName, toolArgs) => ({ sessionId: "s", timestamp: 1, cwd, toolName, toolArgs }),
  opencode: (cwd, tool, args) => ({
    ...{ event: "tool.execute.before", sessionID: "s", callID: "a" },
    ...{ cwd, tool, args },
  }),
};

/** Whether an answer stops the call, by the field that this agent reads. */
export const denies = {
  codex: (answer) => answer.hookSpecificOutput?.permissionDecision === "deny",
  gemini: (answer) => answer.decision === "deny",
  cursor: (answer) => answer.permission !== "allow",
  copilot: (answer) => answer.permissionDecision === "deny",
  opencode: (answer) => answer.decision !== "allow",
};

export const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");
