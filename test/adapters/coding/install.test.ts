import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { codingAgents } from "../../../src/adapters/coding/agents/index.ts";
import { agentNamed, agentNames } from "../../../src/adapters/coding/agents/names.ts";
import { opencodePlugin } from "../../../src/adapters/coding/agents/opencode-plugin.ts";
import { guarded } from "../../../src/cli/start/hook/command-line.ts";
import { askfirst, enterEmptyFolder, ok } from "../../cli/shell.ts";
import { writeFiles } from "../claude/project.ts";

const read = (file) => readFileSync(file, "utf8");
const says = (words) => expect.stringContaining(words);

test("an agent is known by the usual spellings of its name", () => {
  const spellings = {
    "claude-code": ["claude", "Claude Code", "claude_code"],
    codex: ["Codex", "codex-cli", "openai-codex", "@openai/codex"],
    gemini: ["gemini-cli", "Gemini CLI", "@google/gemini-cli"],
    cursor: ["cursor-agent", "cursor-cli"],
    copilot: ["copilot-cli", "github-copilot", "GitHub Copilot CLI"],
    opencode: ["OpenCode", "open-code", "opencode-ai"],
  };
  for (const [name, all] of Object.entries(spellings)) {
    expect([name, ...all].map(agentNamed)).toEqual([name, ...all].map(() => name));
  }
  expect(["", "code", "aider"].map(agentNamed)).toEqual([undefined, undefined, undefined]);
});

test("every agent's hook is installed, checked, repaired and removed", async () => {
  const cwd = enterEmptyFolder();
  for (const name of ["CODEX", "GEMINI_CLI", "COPILOT"]) vi.stubEnv(`${name}_HOME`, `${cwd}/home`);
  expect(await askfirst("hook install --for aider")).toMatchObject({
    code: 2,
    stderr: says("codex"),
  });
  expect([(await askfirst("hook status")).code, readdirSync(".")]).toEqual([1, []]);
  const problems = async () =>
    JSON.parse((await askfirst("hook status --json")).stdout).map((hook) => hook.problems.join());

  for (const name of agentNames) await ok(`hook install --for ${name} --wait 2m`);
  const untrusted = says("trust");
  expect(await problems()).toEqual(["", untrusted, untrusted, "", untrusted, ""]);
  writeFiles("home", {
    ".gemini/trustedFolders.json": JSON.stringify({ "/": "DO_NOT_TRUST", [cwd]: "TRUST_FOLDER" }),
    "config.json": `// Managed.\n${JSON.stringify({ trustedFolders: [cwd] })}`,
  });
  expect(await problems()).toEqual(["", untrusted, "", "", "", ""]);
  expect((await askfirst("hook update")).stderr).toContain("up to date");

  const files = Object.values(codingAgents).map(({ file }) => file);
  const installed = files.map(read);
  for (const file of files) writeFileSync(file, read(file).replaceAll("/cli/main", "/gone/main"));
  expect(await problems()).toEqual(files.map(() => says("is gone")));
  await ok("hook update");
  expect(files.map(read)).toEqual(installed);

  writeFiles(".", { ".github/copilot/settings.json": '{ "disableAllHooks": true }' });
  expect(await askfirst("hook status --for copilot")).toMatchObject({
    code: 1,
    stderr: says("off"),
  });

  expect(await askfirst("hook uninstall")).toMatchObject({ code: 2, stderr: says("--for") });
  for (const name of agentNames) await ok(`hook uninstall --for ${name}`);
  expect([...files, "askfirst.yaml"].filter(existsSync)).toEqual(["askfirst.yaml"]);
});

test("a mistake in Codex's settings is named by its place, and not quoted", async () => {
  const cwd = enterEmptyFolder();
  vi.stubEnv("CODEX_HOME", `${cwd}/home`);
  await ok("hook install --for codex");
  writeFiles("home", { "config.toml": "\ufeffa = 1\r\ntoken = tok-123456\r\n" });
  const { stderr } = await askfirst("hook status");
  expect(stderr).toContain("config.toml:2: Invalid TOML");
  expect(stderr).not.toContain("tok-123456");
});

test("opencode's plugin is still in order with other line ends", async () => {
  enterEmptyFolder();
  const { file } = codingAgents.opencode;
  await ok("hook install --for opencode");
  writeFileSync(file, read(file).replaceAll("\n", " \r\n"));
  await ok("hook status");
});

test("the person's settings, comments and hooks outlast an install and its removal", async () => {
  enterEmptyFolder();
  const theirs = { matcher: "replace", hooks: [{ type: "command", command: "lint hook gemini" }] };
  const { file } = codingAgents.gemini;
  const text = `\ufeff{\r\n  // Dark.\r\n  "theme": "dark",\r\n  "hooks": { "enabled": true, "BeforeTool": [${JSON.stringify(theirs)}] }\r\n}\r\n`;
  writeFiles(".", { [file]: text });
  const settings = () => JSON.parse(read(file).replace("  // Dark.\r\n", ""));
  await ok("hook install --for gemini-cli");
  await ok("hook install --for gemini --wait 2m");
  expect(settings().hooks.BeforeTool).toMatchObject([theirs, { hooks: [{ timeout: 160_000 }] }]);
  await ok("hook uninstall");
  expect(read(file)).toContain("// Dark.");
  expect(settings()).toEqual({ theme: "dark", hooks: { enabled: true, BeforeTool: [theirs] } });
});

test.each(["  ", "    ", "\t"])(
  "a removal leaves every byte, with the indent %j",
  async (indent) => {
    enterEmptyFolder();
    const { file } = codingAgents.gemini;
    const text = `{
>"//": "Mine.",
>"//": "All mine.",
>"hooks": {
>>"BeforeTool": [
>>>// Lint first.
>>>{
>>>>"hooks": [],
>>>>"timeout": 30.0
>>>} // Keep.
>>],
>>"AfterTool": [
>>>// { "hooks": [] }
>>]
>}
}
`.replaceAll(">", indent);
    writeFiles(".", { [file]: text });
    await ok("hook install --for gemini");
    await ok("hook install --for gemini --wait 2m");
    expect(read(file)).toContain(`\n${indent.repeat(2)}"BeforeAgent"`);
    await ok("hook uninstall");
    expect(read(file)).toBe(text);
  },
);

test.each([
  ["cursor", '{ "hooks": {}, "hooks": {} }', ':1: "hooks" is there twice'],
  ["codex", '{ "hooks": { "PreToolUse": {} } }', '"PreToolUse" is not a list'],
  ["codex", '{\n  // Mine.\n  "hooks": {} }', ":2: This file is plain JSON. Remove the comment"],
  ["gemini", '{ "theme": "dark",\n}', ":2: Remove the comma"],
  ["claude-code", Buffer.from('{ "name": "café" }', "latin1"), "Save it as UTF-8"],
  ["copilot", Buffer.from("\ufeff{}", "utf16le"), "Save it as UTF-8"],
  ["copilot", Buffer.from("{}", "utf16le"), "Save it as UTF-8"],
  ["opencode", "export const Mine = async () => ({});", "not the plugin"],
  ["opencode", Buffer.from("\ufeff// Mine.", "utf16le"), "Save it as UTF-8"],
])("a file that %s's hook cannot join is left alone", async (name, text, cause) => {
  enterEmptyFolder();
  const { file } = codingAgents[name];
  writeFiles(".", { [file]: text });
  const { code, stderr } = await askfirst(`hook install --for ${name}`);
  expect([code, stderr, stderr]).toEqual([2, says(file), says(cause)]);
  expect([readFileSync(file), existsSync("askfirst.yaml")]).toEqual([Buffer.from(text), false]);
});

test.each(["no-such-program", "false", "true", "sh -c 'echo {}; kill -9 $$'"])(
  "a hook that is missing, crashes or says nothing denies: %s",
  (line) => {
    const run = spawnSync("sh", ["-c", guarded(codingAgents.codex, line)], { encoding: "utf8" });
    expect(run).toMatchObject({ status: 2, stdout: "", stderr: says("no decision") });
  },
);

test("opencode's plugin stops a call unless the hook lets it go in time", async () => {
  const cwd = enterEmptyFolder();
  let plugins = 0;
  async function call(command, timeout = 60) {
    const file = `${cwd}/plugin-${plugins++}.mjs`;
    writeFileSync(file, opencodePlugin(command, timeout));
    const client = { session: { get: async () => ({ data: {} }) } };
    const hooks = await (await import(file)).Askfirst({ client, directory: cwd });
    const output = { args: { command: "a" } };
    await hooks["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "c" }, output);
    return output.args;
  }
  expect(await call(`echo '{"decision":"allow","args":{"command":"b"}}'`)).toEqual({
    command: "b",
  });
  await expect(call(`echo '{"decision":"deny","reason":"No."}'`)).rejects.toThrow("No.");
  await expect(call("exit 1")).rejects.toThrow("nothing ran");
  await expect(call("exec sleep 60", 0.05)).rejects.toThrow("aborted");
});
