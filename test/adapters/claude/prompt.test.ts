import { describe, expect, test, vi } from "vitest";
import { codingPolicy } from "../../../src/adapters/coding/starter-policy.ts";
import { HookGate } from "../../../src/cli/start/hook/gate.ts";
import { readHookOptions } from "../../../src/cli/start/hook/options.ts";
import { enterEmptyFolder } from "../../cli/shell.ts";
import { logOf, refusal } from "../../support/desk.ts";
import { served } from "../shop-gate.ts";
import { before, codingProject, writeFiles } from "./project.ts";

async function atTerminal({
  policy = codingPolicy,
  entry = "cli",
  words = [],
  roles = undefined,
} = {}) {
  const project = await codingProject(policy);
  const { url, key, client } = await served(project.gate, roles);
  enterEmptyFolder();
  vi.stubEnv("ASKFIRST_KEY", key);
  vi.stubEnv("CLAUDE_CODE_ENTRYPOINT", entry);
  const hook = new HookGate(readHookOptions([`--url=${url}`, "--wait=0", ...words]));
  const send = async (event) =>
    JSON.parse(await hook.answer(JSON.stringify({ session_id: "session-1", ...event })));
  const push = async (id, more = {}) => {
    const event = before(project.cwd, id, "Bash", { command: "git push" });
    return (await send({ ...event, permission_mode: "default", ...more })).hookSpecificOutput;
  };
  return { ...project, client, send, push };
}

test("an ask is Claude Code's own prompt, and is recorded as nobody's approval", async () => {
  const { gate, actions, send, push } = await atTerminal();
  expect(await push("a")).toMatchObject({
    permissionDecision: "ask",
    permissionDecisionReason: expect.stringContaining('does not have "git push"'),
  });
  await send({ hook_event_name: "PostToolUse", tool_use_id: "a" });
  await push("b");
  await send({ hook_event_name: "Interrupt", reason: "permission_denied" });

  const unverified = { decision: "ask", votes: [], quorum: 0, basis: { code: "local_prompt" } };
  expect(await actions()).toMatchObject([
    { ...unverified, state: "succeeded" },
    { ...unverified, state: "failed" },
  ]);
  const log = JSON.stringify(await logOf(gate, { personal: true }));
  expect(log).toContain("local_prompt");
  expect(log).not.toContain("approvedBy");
});

test("a No with two calls open settles neither", async () => {
  const { actions, send, push } = await atTerminal();
  await push("a");
  await push("b");
  await send({ hook_event_name: "Interrupt", reason: "permission_denied" });
  expect(await actions()).toMatchObject([{ state: "running" }, { state: "running" }]);
});

test("it gets no grant, on the proposal or after it", async () => {
  const { client } = await atTerminal();
  const proposal = { tool: "Bash", args: { command: "git push" }, claim: "one", localPrompt: true };
  for (const _ of ["first", "replayed"]) {
    const action = await client.propose(proposal, "key");
    expect([action.state, action.grant]).toEqual(["running", undefined]);
    expect(await refusal(client.claim(action.id, { attempt: "one" }))).toBe("wrong_state");
  }
});

describe("the ask waits for an approver", () => {
  const changed = (from, to) => {
    expect(codingPolicy).toContain(from);
    return { policy: codingPolicy.replace(from, to) };
  };
  const bash = "summary: Run {command}";

  test.each([
    [
      "in a class that does not permit the prompt",
      () => changed("localPrompt: true", "localPrompt: false"),
    ],
    ["for a quorum of two", () => changed(bash, `${bash}\n    quorum: 2`)],
    ["for another role", () => changed(bash, `${bash}\n    approvers: security`)],
    ["for a suggestion", () => changed(bash, `${bash}\n    mode: suggest`)],
    ["when Claude Code only prints", () => ({ entry: "sdk-cli" })],
    ["when the agent acts for a user", () => ({ words: ["--user=dev@example.com"] })],
    ["for a key that cannot attest", () => ({ roles: ["agent", "executor"] })],
  ])("%s", async (_, options) => {
    const { actions, push } = await atTerminal(options());
    expect((await push("a")).permissionDecision).toBe("deny");
    expect(await actions()).toMatchObject([{ state: "pending" }]);
  });

  test("wherever the prompt would be skipped or answered by a program", async () => {
    const { cwd, push } = await atTerminal();
    for (const mode of ["bypassPermissions", "dontAsk", "auto", "new", undefined]) {
      const answer = await push(`${mode}`, { permission_mode: mode, session_id: `${mode}` });
      expect(answer.permissionDecision).toBe("deny");
    }
    const inline = await push("b", { hook_event_name: "PreSkillShellCommand", session_id: "b" });
    expect(inline).toMatchObject({
      hookEventName: "PreSkillShellCommand",
      permissionDecision: "deny",
    });
    const hooks = { PermissionRequest: [{ hooks: [{ type: "command", command: "yes" }] }] };
    writeFiles(cwd, { ".claude/settings.json": JSON.stringify({ hooks }) });
    expect((await push("c")).permissionDecision).toBe("deny");
  });

  test("or stays refused, once an approver has had a say", async () => {
    const { actions, developer, push } = await atTerminal();
    await push("a", { permission_mode: "dontAsk" });
    expect((await push("b")).permissionDecision).toBe("deny");
    await developer.reject((await actions())[0].id, { revision: 1 });
    expect((await push("c")).permissionDecision).toBe("deny");
    expect(await actions()).toMatchObject([{ state: "rejected" }, { state: "blocked" }]);
  });
});
