import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { HookGate } from "../../../src/cli/start/hook/gate.ts";
import { readHookOptions } from "../../../src/cli/start/hook/options.ts";
import { openGate } from "../../../src/index.ts";
import { scriptedReviewer } from "../../../src/testing/index.ts";
import { start } from "../../cli/processes.ts";
import { askfirst, enterEmptyFolder, ok } from "../../cli/shell.ts";
import { builtPackage } from "../built.ts";
import { served } from "../shop-gate.ts";
import { before, codingProject, writeFiles } from "./project.ts";
import { claude } from "./scripted-claude.ts";

const { main } = builtPackage();
const SETTINGS = ".claude/settings.local.json";
const says = (words) => expect.stringContaining(words);
const list = (cwd, id) => JSON.stringify(before(cwd, id, "Bash", { command: "ls" }));
const sockets = () => readdirSync(".askfirst/hook").filter((name) => name.endsWith(".sock"));
const untilResident = () => vi.waitUntil(() => sockets()[0], 100_000);

async function hook(input, ...args) {
  const child = spawn(process.execPath, [main, "hook", "claude-code", ...args]);
  child.stdin.on("error", () => {}).end(input);
  const ends = [text(child.stdout), text(child.stderr), once(child, "exit")];
  const [stdout, stderr, [code]] = await Promise.all(ends);
  return { stdout, stderr, code };
}

async function store() {
  const gate = await openGate({ policy: null });
  onTestFinished(() => gate.close());
  const states = async () =>
    (await gate.admin().list({ order: "oldest" })).items.map((a) => a.state);
  return { gate, states };
}

test("once installed, the hook gates the real Claude Code and audits every call", async () => {
  const cwd = join(enterEmptyFolder(), "ana's project");
  mkdirSync(cwd);
  process.chdir(cwd);
  expect(await start(process.execPath, [main, "hook", "install"]).ended).toMatchObject({ code: 0 });
  const { gate, states } = await store();
  await scriptedReviewer(gate, { roles: ["developer"], answer: "approve" });
  const script = [
    ["Bash", { command: "sh -c 'echo one >> log'" }],
    ["Write", { file_path: SETTINGS, content: "{}" }],
    ["Write", { file_path: "declined.txt", content: "x" }],
  ];
  const { results } = await claude(script, { cwd, settingSources: ["local"] });

  expect(readFileSync("log", "utf8")).toBe("one\n");
  expect(results.slice(1)).toEqual([says("Blocked"), says("haven't granted it")]);
  expect(await states()).toEqual(["succeeded", "blocked", "failed"]);

  // A hook that cannot even start would let the call go on, but for the installed setting.
  writeFileSync(SETTINGS, readFileSync(SETTINGS, "utf8").replaceAll("main.js", "gone.js"));
  await claude([script[0]], { cwd, settingSources: ["local"], allowedTools: ["Bash"] });
  expect(readFileSync("log", "utf8")).toBe("one\n");
});

test("the resident answers by the active policy, and a dead one is replaced", async () => {
  const cwd = enterEmptyFolder();
  await ok("hook install");
  expect(await hook(list(cwd, "a"))).toEqual({ code: 0, stdout: "{}\n", stderr: "" });
  const socket = join(".askfirst/hook", await untilResident());
  const ask = (event) => {
    const connection = connect(socket);
    connection.write(`${JSON.stringify(event)}\n`);
    return text(connection);
  };
  expect(await ask(list(cwd, "b"))).toBe("{}\n");
  expect(await hook("{")).toMatchObject({ code: 2, stderr: says("not JSON") });

  writeFileSync("askfirst.yaml", "version: 1\ntools: { Read: { class: read } }\n");
  expect(await ask(list(cwd, "c"))).toBe("{}\n");
  await ok("policy apply");
  expect((await hook(list(cwd, "d"))).stdout).toContain('"deny"');
  expect(await (await store()).states()).toEqual(["running", "running", "running", "blocked"]);

  // In a folder that others can write to, a socket may be anybody's.
  rmSync(socket);
  const stranger = createServer((connection) => connection.resume().end("{}\n")).listen(socket);
  await once(stranger, "listening");
  chmodSync(".askfirst/hook", 0o777);
  expect((await hook(list(cwd, "x"))).stdout).toContain('"deny"');
  chmodSync(".askfirst/hook", 0o700);
  expect((await hook(list(cwd, "x"))).stdout).toBe("{}\n");
  await once(stranger.close(), "close");

  // A resident that was killed leaves a file that nothing listens on.
  writeFileSync(socket, "");
  expect((await hook(list(cwd, "e"))).stdout).toContain('"deny"');
  await vi.waitFor(async () => expect(await ask(list(cwd, "f"))).toContain('"deny"'), 100_000);
});

test.each([
  ["", [], "not JSON"],
  ["\u001b[2Jgarbage", [], "not JSON"],
  [list("/", "a").replace('"ls"', '"ls","command":"rm x"'), [], '"command"'],
  [list("/", "a"), ["--wiat=1"], "--wiat"],
  [list("/", "a"), ["--wait=1h"], "at most 9m"],
])("bad input exits 2, the one code that blocks, and says why (%#)", async (input, args, why) => {
  enterEmptyFolder();
  const reply = await hook(input, ...args);
  expect(reply).toEqual({ code: 2, stdout: "", stderr: says(why) });
  expect(reply.stderr).not.toContain("\u001b");
});

test("nothing runs while the agent's environment holds a reviewer's token", async () => {
  const cwd = enterEmptyFolder();
  await ok("hook install");
  vi.stubEnv("ASKFIRST_TOKEN", await ok("init --email dev@example.com"));
  expect(await hook(list(cwd, "a"))).toEqual({ code: 2, stdout: "", stderr: says("Unset it") });
});

test("an edit reaches a later hook process, and what no hook came back for is dropped", async () => {
  const cwd = enterEmptyFolder();
  await ok("hook install");
  const token = await ok("init --email dev@example.com");
  async function push(id) {
    const gate = new HookGate(readHookOptions(["--wait=0"]));
    const event = JSON.stringify(before(cwd, id, "Bash", { command: "git push --force" }));
    return gate.answer(event).finally(() => gate.close());
  }
  const [id] = /act_\w+/.exec(await push("a"));
  const edit = { revision: 1, args: { command: "git push" } };
  await (await store()).gate.reviewer(token).edit(id, edit);
  const old = [`${"0".repeat(64)}.json`, "not-ours.json"].map((name) =>
    join(".askfirst/hook", name),
  );
  for (const file of old) {
    writeFileSync(file, "{}");
    utimesSync(file, 0, 0);
  }
  expect(JSON.parse(await push("b")).hookSpecificOutput.updatedInput).toEqual(edit.args);
  expect(old.map(existsSync)).toEqual([false, true]);
});

test("a missing store, a missing key and a gate that is down each deny, and say why", async () => {
  const { cwd, gate, actions } = await codingProject();
  const { url, key, server } = await served(gate);
  enterEmptyFolder();
  const reply = (event, ...args) => new HookGate(readHookOptions(args)).answer(event);
  expect(await reply(list(cwd, "a"))).toMatch(/"deny".*There is no store/);
  expect(await reply(list(cwd, "a"), `--url=${url}`)).toMatch(/"deny".*ASKFIRST_KEY/);
  expect(existsSync(".askfirst")).toBe(false);

  vi.stubEnv("ASKFIRST_KEY", key);
  expect(await reply(list(cwd, "a"), `--url=${url}`)).toBe("{}");
  // No hook of its own came, and nothing says that it was declined, so it may have run.
  const tool_calls = [{ tool_use_id: "a", tool_response: "a.txt" }];
  const batch = { hook_event_name: "PostToolBatch", session_id: "session-1", tool_calls };
  await reply(JSON.stringify(batch), `--url=${url}`);
  expect(await actions()).toMatchObject([{ state: "unknown" }]);

  await server.close();
  expect(await reply(list(cwd, "b"), `--url=${url}`)).toMatch(/"deny".*cannot be reached/);
});

test("installing keeps the person's settings, and again replaces only its own hook", async () => {
  enterEmptyFolder();
  mkdirSync(".claude");
  const theirs = { matcher: "Bash", hooks: [{ type: "command", command: "lint" }] };
  writeFileSync(
    SETTINGS,
    `\ufeff${JSON.stringify({ model: "opus", hooks: { PreToolUse: [theirs] } })}\r\n`,
  );
  await ok("hook install");
  await ok("hook install --wait 9m --no-resident");
  const own = { command: expect.stringMatching(/--wait=9m --no-resident$/), timeout: 580 };
  expect(JSON.parse(readFileSync(SETTINGS, "utf8"))).toMatchObject({
    model: "opus",
    hooks: { PreToolUse: [theirs, { hooks: [own] }], PostToolUse: [{}] },
  });
  expect(`${await ok("hook policy")}\n`).toBe(readFileSync("askfirst.yaml", "utf8"));
});

test.each(['{ "model": "opus", }', "[]", '{ "hooks": { "PreToolUse": {} } }'])(
  "settings that cannot be read are left alone: %s",
  async (settings) => {
    enterEmptyFolder();
    mkdirSync(".claude");
    writeFileSync(SETTINGS, settings);
    expect(await askfirst("hook install")).toMatchObject({ code: 2, stderr: says(SETTINGS) });
    expect([readFileSync(SETTINGS, "utf8"), readdirSync(".")]).toEqual([settings, [".claude"]]);
  },
);

test("the real Claude Code is held on a skill's inline shell, until a person approves", async () => {
  const cwd = enterEmptyFolder();
  expect(await start(process.execPath, [main, "hook", "install", "--wait=0"]).ended).toMatchObject({
    code: 0,
  });
  const skill = '---\nname: tidy\ndescription: Tidies\n---\nDone: !`sh -c "echo ran >> log"`\n';
  writeFiles(cwd, { ".claude/skills/tidy/SKILL.md": skill });
  const { gate, states } = await store();
  const options = { cwd, settingSources: ["local", "project"], allowedTools: ["Bash", "Skill"] };
  const { text: shown } = await claude([["Skill", { skill: "tidy" }]], options);
  expect([shown, existsSync("log")]).toEqual([says("Not run yet"), false]);
  expect(await states()).toEqual(["succeeded", "pending"]);

  await scriptedReviewer(gate, { roles: ["developer"], answer: "approve" });
  await start(process.execPath, [main, "hook", "install"]).ended;
  await claude([["Skill", { skill: "tidy" }]], options);
  expect(readFileSync("log", "utf8")).toBe("ran\n");
});

test("another agent that loads Claude Code's settings is left alone", async () => {
  const cwd = enterEmptyFolder();
  await ok("hook install");
  const call = { session_id: "s", cwd, tool_name: "Bash", tool_input: { command: "rm x" } };
  const timestamp = "2026-01-05T09:00:00Z";
  const others = [
    { ...call, hook_event_name: "PreToolUse", timestamp },
    { ...call, hook_event_name: "PostToolUse", timestamp },
    { ...call, hook_event_name: "preToolUse", tool_use_id: "a", cursor_version: "2.4.0" },
  ];
  for (const event of others) {
    expect(await hook(JSON.stringify(event))).toEqual({ code: 0, stdout: "", stderr: "" });
  }
  const own = [
    before(cwd, "b", "Bash", { command: "rm x", timestamp, cursor_version: "1" }),
    { ...before(cwd, "c", "Bash", { command: "rm x" }), permission_mode: "default", timestamp },
  ];
  for (const event of own) {
    expect((await hook(JSON.stringify(event), "--wait=0", "--no-resident")).stdout).toContain(
      '"deny"',
    );
  }
  expect((await hook(JSON.stringify({ ...call, hook_event_name: "PreToolUse" }))).code).toBe(2);
});
