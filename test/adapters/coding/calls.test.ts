import { expect, test } from "vitest";
import { codingAgents } from "../../../src/adapters/coding/agents/index.ts";
import { writeFiles } from "../claude/project.ts";
import { before, denies, hooked, patch } from "./hooked.ts";

test("an approval is spent once, and calls with no id are each reported", async () => {
  const { cwd, gate, token, send, actions } = await hooked("gemini");
  const call = (command) => before.gemini(cwd, "run_shell_command", { command });
  await send(call("rm -rf build"));
  await gate.reviewer(token).approve((await actions())[0].id, { revision: 1 });
  const answers = [await send(call("rm -rf build")), await send(call("rm -rf build"))];
  expect(answers.map(denies.gemini)).toEqual([false, true]);

  await send(call("ls"));
  await send(call("ls"));
  for (const llmContent of ["Output: a", "Output: \nExit Code: 2\nProcess Group PGID: 7"]) {
    await send({ ...call("ls"), hook_event_name: "AfterTool", tool_response: { llmContent } });
  }
  const [, first, second] = await actions();
  expect([first.state, second.state]).toEqual(["succeeded", "succeeded"]);
  expect((await gate.admin().get(first.id)).result).toEqual({ exitCode: 2 });
});

test.each([
  [
    "opencode",
    "write",
    { filePath: "/opt/a", content: "" },
    { file_path: "/opt/b" },
    { filePath: "/opt/b", content: "" },
  ],
  ["cursor", "Shell", { command: "rm -rf a" }, { command: "rm a" }, undefined],
  // The patch would still go to the first file.
  [
    "opencode",
    "apply_patch",
    { patchText: patch("*** Add File: /opt/a") },
    { files: ["/opt/b"] },
    undefined,
  ],
])("an edit runs as approved, or not at all: %s %s", async (agent, tool, input, change, runs) => {
  const { cwd, gate, token, send, actions } = await hooked(agent);
  await send(before[agent](cwd, tool, input));
  const [{ id, args }] = await actions();
  await gate.reviewer(token).edit(id, { revision: 1, args: { ...args, ...change } });
  const answer = await send(before[agent](cwd, tool, input));
  expect([denies[agent](answer), answer.args]).toEqual([!runs, runs]);
  expect(await actions()).toMatchObject([{ state: runs ? "running" : "cancelled" }]);
});

test("Cursor's read is judged once, whether it comes as one event or as two", async () => {
  const { cwd, send, actions } = await hooked("cursor", (at) => writeFiles(at, { ".env": "" }));
  const read = before.cursor(cwd, "Read", { file_path: "a.txt" });
  const alone = (name) => ({
    ...read,
    hook_event_name: "beforeReadFile",
    file_path: `${cwd}/${name}`,
  });
  await send(read);
  expect(await send(alone("a.txt"))).toEqual({ permission: "allow" });
  await send({ ...read, hook_event_name: "postToolUseFailure", failure_type: "permission_denied" });
  await send(alone("b.txt"));
  expect(await send(alone(".env"))).toMatchObject({ permission: "deny" });
  expect((await actions()).map(({ state }) => state)).toEqual(["failed", "succeeded", "pending"]);
});

const said = "Fetch https://example.com/a";
const message = { event: "chat.message", sessionID: "s", parts: [{ type: "text", text: said }] };
const prompts = {
  codex: { hook_event_name: "UserPromptSubmit", session_id: "s", prompt: said },
  gemini: { hook_event_name: "BeforeAgent", session_id: "s", prompt: said },
  cursor: { hook_event_name: "beforeSubmitPrompt", conversation_id: "s", prompt: said },
  copilot: { sessionId: "s", prompt: said },
  opencode: message,
};

test.each([
  ...Object.entries(prompts).map(([agent, event]) => [agent, event, said, false]),
  ["codex", { ...prompts.codex, agent_id: "sub" }, undefined, false],
  ["copilot", { sessionId: "sub", parentAgentId: "s", prompt: said }, undefined, false],
  ["opencode", { ...message, isSubagent: true }, undefined, false],
  [
    "opencode",
    { ...message, parts: [...message.parts, { type: "text", text: "x", synthetic: true }] },
    said,
    true,
  ],
  [
    "gemini",
    { ...prompts.gemini, prompt: `${said}\n--- Content from referenced files ---x` },
    said,
    true,
  ],
])("only the user's own words count as theirs (%s, %#)", (agent, event, words, hasOtherText) => {
  const read = { hasOtherText: false, ...codingAgents[agent].read(event) };
  expect(read).toEqual({ name: "UserPromptSubmit", session: "s", said: words, hasOtherText });
});

test("a prompt reaches the gate, and a file attached to it makes the run untrusted", async () => {
  const policy = `version: 1
tools:
  Read:
    class: read
    approvers: developer
    rules: [{ if: { run.untrusted: { equals: true } }, then: ask }]
`;
  const { cwd, send } = await hooked("gemini", (at) => writeFiles(at, { "askfirst.yaml": policy }));
  const isHeldAfter = async (prompt) => {
    await send({ ...prompts.gemini, prompt });
    return denies.gemini(await send(before.gemini(cwd, "read_file", { file_path: "a" })));
  };
  expect(await isHeldAfter(said)).toBe(false);
  expect(await isHeldAfter(`${said}\n--- Content from referenced files ---`)).toBe(true);
});
