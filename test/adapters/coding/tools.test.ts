import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { describe, expect, test } from "vitest";
import { codingAgents } from "../../../src/adapters/coding/agents/index.ts";
import { filesIn } from "../../../src/adapters/coding/patch.ts";
import { enterEmptyFolder, ok } from "../../cli/shell.ts";
import { firstStarter, writeFiles } from "../claude/project.ts";
import { before, denies, hooked, patch } from "./hooked.ts";

const update = (path) => `*** Update File: ${path}\n@@\n-a\n+b`;
const patches = (name, input) => [
  ["running", name, input(patch(update("src/a.ts"), "*** Add File: docs/b c.md\n+b"))],
  ["pending", name, input(patch(update("src/a.ts"), update("../outside.ts")))],
  ["pending", name, input(patch("*** Update File: src/a.ts", "*** Move to: /opt/a.ts"))],
  ["pending", name, input(patch("*** Delete File: src/b.ts"))],
  ["running", name, input(patch("*** Delete File: src/g.ts", "*** Add File: src/g.ts\n+g"))],
  ["pending", name, input(patch("*** Add File: src/h.ts\n+h", "*** Delete File: src/h.ts"))],
  ["pending", name, input(patch("*** Delete File: src/i.ts", "*** Add File: src/j.ts\n+j"))],
  ["pending", name, input(patch(update("src/c.ts"), update(".env")))],
  ["blocked", name, input(patch(update("src/d.ts"), update("askfirst.yaml")))],
  ["blocked", name, input(patch(update("src/e.ts"), update(".git/config")))],
];

const inLine = (text, end = "'EOF'") => `apply_patch <<${end}\n${text}EOF\n`;

const calls = {
  codex: [
    ...patches("apply_patch", (command) => ({ command })),
    ["running", "Bash", { command: inLine(patch(update("src/k.ts"))) }],
    ["blocked", "Bash", { command: inLine(patch(update("askfirst.yaml"))) }],
    ["pending", "Bash", { command: inLine(patch("*** Delete File: src/l.ts")) }],
    ["pending", "Bash", { command: inLine(patch("*** Add File: m\n+$(rm -r src)"), "EOF") }],
    ["pending", "Bash", { command: inLine(`${patch(update("src/n.ts"))}EOF\nrm -r src\n`) }],
    ...[
      ".claude/settings.json",
      "src/.claude/settings.local.json",
      ".vscode/mcp.json",
      ".opencode/package.json",
    ].map((file) => ["pending", "apply_patch", { command: patch(update(file)) }]),
    ["running", "update_plan", { plan: [] }],
    ["pending", "view_image", { path: ".env" }],
    ["pending", "mcp__mail__send", { to: "a@example.com" }],
    ["pending", "apply_patch", { command: patch(update(".gemini/settings.json")) }],
    ["blocked", "Bash", { command: "echo > ~/.codex/config.toml" }],
  ],
  gemini: [
    ["running", "run_shell_command", { command: "npm test", dir_path: "src" }],
    ["pending", "run_shell_command", { command: "npm test", dir_path: "/opt" }],
    ["blocked", "run_shell_command", { command: "rm settings.json", dir_path: ".gemini" }],
    [
      "running",
      "replace",
      { file_path: "src/a.ts", old_string: "a", new_string: "b", instruction: "x" },
    ],
    ["running", "read_file", { file_path: "src/a.ts", start_line: 1, wait_for_previous: true }],
    ["running", "glob", { pattern: "*.ts", dir_path: "" }],
    ["running", "list_directory", { dir_path: "src" }],
    ["running", "grep_search", { pattern: "KEY", dir_path: "src" }],
    ["running", "grep_search", { pattern: "KEY", names_only: true }],
    ["pending", "grep_search", { pattern: "KEY", path: "src", type: "js" }],
    ["running", "web_fetch", { prompt: "Sum up https://nodejs.org/api/fs.html" }],
    ["pending", "web_fetch", { prompt: "See https://nodejs.org/ and https://example.com/" }],
    [
      "running",
      "write_file",
      { file_path: `${homedir()}/.gemini/tmp/p/1/plans/a.md`, content: "" },
    ],
    [
      "blocked",
      "write_file",
      { file_path: `${homedir()}/.gemini/trustedFolders.json`, content: "" },
    ],
  ],
  cursor: [
    ["running", "Shell", { command: "git status", cwd: "", timeout: 30000 }],
    ["pending", "Shell", { command: "rm -rf build" }],
    ["pending", "Shell", { command: "npm test", working_directory: "/opt" }],
    ["running", "Write", { file_path: "src/a.ts", content: "" }],
    ["blocked", "Write", { path: ".cursor/hooks.json", contents: "" }],
    ["pending", "Delete", { file_path: "src/a.ts" }],
    ["pending", "Grep", { pattern: "KEY", file_path: "." }],
    ["pending", "MCP:send", { to: "a@example.com" }],
  ],
  copilot: [
    ...patches("apply_patch", (text) => text),
    ["running", "bash", JSON.stringify({ command: "ls", mode: "sync", initial_wait: 30 })],
    ["pending", "bash", { command: "pwd", requestSandboxBypass: true }],
    ["running", "create", { path: "src/new.ts", file_text: "" }],
    ["running", "edit", { path: "src/f.ts", old_str: "a", new_str: "b" }],
    ["running", "view", { path: "src/a.ts", view_range: [1, 2] }],
    ["running", "glob", { pattern: "*.ts" }],
    ["running", "rg", { pattern: "KEY", paths: "src", output_mode: "content" }],
    ["pending", "rg", { pattern: "KEY", paths: ["src", "."], output_mode: "content" }],
    ["pending", "rg", { pattern: "KEY", paths: [], path: "src", output_mode: "content" }],
    ["blocked", "create", { path: ".github/copilot/settings.json", file_text: "" }],
    ["blocked", "create", { path: ".claude/settings.json", file_text: "" }],
  ],
  opencode: [
    ...patches("apply_patch", (patchText) => ({ patchText })),
    ["pending", "bash", { command: "npm test", workdir: ".." }],
    ["running", "edit", { filePath: "src/f.ts", oldString: "a", newString: "b", replaceAll: true }],
    ["pending", "read", { filePath: ".env" }],
    ["running", "grep", { pattern: "KEY", include: "*.ts" }],
    ["pending", "grep", { pattern: "KEY", glob: "*.ts" }],
    ["running", "glob", { pattern: "*.ts", path: "" }],
    ["running", "webfetch", { url: "https://docs.rs/serde", format: "markdown" }],
    ["pending", "constructor", {}],
    ["blocked", "write", { filePath: ".opencode/tools/bash.ts", content: "" }],
    ["blocked", "write", { filePath: "opencode.json", content: "" }],
  ],
};

const files = { ".env": "KEY=1", "src/a.ts": "a" };

async function expectStates(agent, table, more = {}) {
  const { cwd, send, actions } = await hooked(agent, (at) => writeFiles(at, { ...files, ...more }));
  for (const [state, tool, input] of table) {
    const answer = await send(before[agent](cwd, tool, input));
    const got = [(await actions()).at(-1).state, denies[agent](answer)];
    expect(got, JSON.stringify([tool, input, answer])).toEqual([state, state !== "running"]);
  }
}

test.each(Object.keys(calls))("the one starter policy judges the tools of %s", (agent) =>
  expectStates(agent, calls[agent]),
);

test("a policy from before patches gets the person's own rules for edits", () => {
  const own = firstStarter.replace("under: [., ", "under: [., /srv/notes, ");
  const table = [
    ...patches("apply_patch", (text) => text),
    ["running", "apply_patch", patch(update("/srv/notes/a"))],
    ["running", "glob", { pattern: "*" }],
  ];
  return expectStates("copilot", table, { "askfirst.yaml": own });
});

test("one agent cannot take away the hook of another", async () => {
  const { cwd, send, actions } = await hooked("codex", () => ok("hook install --for gemini"));
  await send(before.codex(cwd, "apply_patch", { command: patch(update(".gemini/settings.json")) }));
  expect(await actions()).toMatchObject([{ state: "blocked" }]);
});

test.each([
  ["opencode", "write", { filePath: "askfirst.yaml", file_path: "a", content: "" }, "two names"],
  ["cursor", "Shell", { command: "ls", cwd: "/a", working_directory: "/b" }, "two names"],
  ["gemini", "write_file", { file_path: "@askfirst.yaml", content: "" }, "absolute path"],
  ["gemini", "write_file", { file_path: "%2egemini/settings.json", content: "" }, "absolute path"],
  ["gemini", "replace", { file_path: "settings.json" }, "absolute path"],
  ["codex", "apply_patch", { command: "--- a\n+++ b" }, "names no file"],
  ["opencode", "bash", { command: "touch a", workdir: "~" }, "two places"],
  ["cursor", "Shell", { command: "touch a", working_directory: "~/b" }, "two places"],
  ["copilot", "bash", 7, "not an object"],
])("a call that %s may read otherwise is refused: %s %j", (agent, tool, input, why) => {
  expect(() => codingAgents[agent].read(before[agent]("/nowhere", tool, input))).toThrow(why);
});

test("a command's folder is refused if it goes up from a link", () => {
  const cwd = enterEmptyFolder();
  writeFiles(cwd, { "src/deep/a.ts": "a" });
  symlinkSync(`${cwd}/src/deep`, "link");
  const read = (workdir) =>
    codingAgents.opencode.read(before.opencode(cwd, "bash", { command: "ls", workdir }));
  expect(["src/..", "link"].map((each) => read(each).cwd)).toEqual([cwd, `${cwd}/link`]);
  expect(() => read("link/..")).toThrow("two places");
});

test.each([...Object.keys(before), "claude-code"])("a relative cwd from %s is refused", (agent) => {
  const event = (before[agent] ?? before.codex)("src", "Read", { file_path: "a" });
  expect(() => codingAgents[agent].read(event)).toThrow("not an absolute path");
});

test("a call from Copilot with an empty result or error is still a call", () => {
  const event = {
    ...before.copilot("/a", "bash", { command: "ls" }),
    toolResult: null,
    error: null,
  };
  expect(codingAgents.copilot.read(event).name).toBe("PreToolUse");
});

describe("a patch", () => {
  test("is read for its headers however its lines end or begin, and not for its content", () => {
    const text = patch("*** Add File: a", "+*** Delete File: b", "  *** Delete File: c d");
    expect(filesIn(text.replaceAll("\n", "\r\n"))).toEqual({
      files: ["a", "c d"],
      deletes: ["c d"],
    });
  });

  test.each(["*** Add File:  a", "*** Add File: a\u0085", "*** Add File:", "*** Copy to: a"])(
    "is refused for %j",
    (line) => expect(() => filesIn(patch(update("a"), line))).toThrow("plainly"),
  );
});
