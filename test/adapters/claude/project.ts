import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { gateHooks } from "../../../src/adapters/claude-agent.ts";
import { codingPolicy } from "../../../src/adapters/coding/starter-policy.ts";
import { testGate } from "../../../src/testing/index.ts";
import { scratchFolder } from "../shop-gate.ts";

/** A folder under the starter policy, which is not the folder that the gate runs in. */
export async function codingProject(text = codingPolicy) {
  const cwd = join(scratchFolder(), "project");
  mkdirSync(join(cwd, ".git"), { recursive: true });
  const policy = join(cwd, "askfirst.yaml");
  writeFileSync(policy, text);
  const gate = await testGate({ policy });
  onTestFinished(() => gate.close());
  const developer = await gate.person("dev@example.com", ["developer"]);
  const actions = async (state) => (await gate.admin().list({ state, order: "oldest" })).items;
  return { cwd, gate, developer, actions, client: gate.agent("claude") };
}

export const before = (cwd, id, tool_name, tool_input) => ({
  hook_event_name: "PreToolUse",
  session_id: "session-1",
  tool_use_id: id,
  ...{ cwd, tool_name, tool_input },
});

/** Calls the hook as the SDK does. */
export function hookOver(client, options = { wait: 0 }) {
  const [hook] = gateHooks(client, options).PreToolUse[0].hooks;
  return (event, signal = new AbortController().signal) => hook(event, undefined, { signal });
}

export const firstStarter = readFileSync(new URL("starter-0.1.0.txt", import.meta.url), "utf8");

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Sends a call through the hook, and gives the action that it made. */
export function deciderOver(gate, client, cwd) {
  const hook = hookOver(client);
  let calls = 0;
  return async (tool, input) => {
    const reply = await hook(before(cwd, `call-${calls++}`, tool, input));
    const [action] = (await gate.admin().list({ limit: 1 })).items;
    return { ...action, answer: reply.hookSpecificOutput?.permissionDecision };
  };
}
