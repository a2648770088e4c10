import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { HookGate } from "../../../src/cli/start/hook/gate.ts";
import { readHookOptions } from "../../../src/cli/start/hook/options.ts";
import { askfirst, enterEmptyFolder, json, ok } from "../../cli/shell.ts";
import { before, firstStarter } from "./project.ts";

const SETTINGS = ".claude/settings.local.json";
let calls = 0;

async function hook(tool, input, session_id = "session-1") {
  const gate = new HookGate(readHookOptions(["--wait=0"]));
  const event = { ...before(process.cwd(), `call-${calls++}`, tool, input), session_id };
  const reply = JSON.parse(await gate.answer(JSON.stringify(event)).finally(() => gate.close()));
  const why = reply.hookSpecificOutput?.permissionDecisionReason ?? "";
  return {
    ...reply,
    verdict: why === "" ? "allow" : why.startsWith("Not run yet") ? "ask" : "block",
  };
}

const run = async (command) => (await hook("Bash", { command })).verdict;

/** As 0.1.0 left a project: its policy, four events, and the data folder inside. */
async function firstInstall(policy) {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", policy);
  await ok("hook install --data .askfirst --wait 2m");
  const { hooks } = JSON.parse(readFileSync(SETTINGS, "utf8"));
  const { PreSkillShellCommand: _, Interrupt: __, ...four } = hooks;
  writeFileSync(SETTINGS, JSON.stringify({ model: "opus", hooks: four }));
}

test("check and a session's first call name the gaps, and the command that closes them", async () => {
  await firstInstall(firstStarter);
  const check = await askfirst("policy check --strict");
  expect(check.code).toBe(1);
  expect(check.stdout).toMatch(
    /askfirst\.yaml:\d+:\d+: warning: .*outside the project.*\n.*askfirst hook update/,
  );
  const { systemMessage } = await hook("Bash", { command: "ls" });
  expect(systemMessage).toMatch(/outside the project.*inline shell.*askfirst hook update/);
  expect((await hook("Bash", { command: "ls" })).systemMessage).toBeUndefined();

  await ok("hook update");
  await ok("policy check --strict");
  expect((await hook("Bash", { command: "ls" }, "session-2")).systemMessage).toBeUndefined();
  expect((await askfirst("hook update")).stderr).toContain("up to date");
});

test.each([
  ["as written", (text) => text],
  ["saved on Windows", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("an update keeps the person's own rules, comments and data: %s", async (_, saved) => {
  const edited = firstStarter
    .replace("go vet *,", "go vet *, just test *, make *, pytest --runslow *,")
    .replace("under: [., ", "under: [., /srv/notes, ")
    .replace(
      "      - if: { args.dangerouslyDisableSandbox",
      '      # Ours.\n      - { if: { "facts.commands[]": { commands: [git fetch *] } }, then: ask }\n$&',
    )
    .concat("  # Our tracker.\n  mcp__tracker__list: *harmless\n");
  await firstInstall(saved(edited));
  expect([await run("cd /tmp && npm test"), await run('git commit -m "a .askfirst"')]).toEqual([
    "allow",
    "block",
  ]);

  await ok("hook update");
  const verdicts = {
    "cd /tmp && npm test": "ask",
    'git commit -m "a .askfirst"': "allow",
    "uv run pytest test --runslow && just test": "allow",
    "make docs": "allow",
    "grep -rn KEY .": "allow",
    "ls; git fetch": "ask",
    "cat .askfirst/keys/hash.key": "block",
  };
  for (const [command, verdict] of Object.entries(verdicts)) {
    expect.soft(await run(command), command).toBe(verdict);
  }
  const edits = [{ old_string: "a", new_string: "b" }];
  expect((await hook("MultiEdit", { file_path: "/srv/notes/a", edits })).verdict).toBe("allow");
  expect((await hook("mcp__tracker__list", {})).verdict).toBe("allow");
  expect((await hook("mcp__tracker__close", {})).verdict).toBe("ask");

  const text = readFileSync("askfirst.yaml", "utf8");
  expect(text).toMatch(/# Ours\..*# Our tracker\./s);
  expect(text).not.toContain("localPrompt");
  expect(readFileSync("askfirst.yaml.before-update", "utf8")).toBe(saved(edited));
  const inline = { command: expect.stringMatching(/--wait=2m$/), timeout: 160, onFailure: "block" };
  expect(JSON.parse(readFileSync(SETTINGS, "utf8"))).toMatchObject({
    model: "opus",
    hooks: { PreSkillShellCommand: [{ hooks: [inline] }] },
  });
  expect(await json("audit verify")).toMatchObject({ ok: true });
});

test("a new install keeps its keys out of the project, and out of git", async () => {
  const cwd = enterEmptyFolder();
  execFileSync("git", ["init", "-q"]);
  await ok("hook install");
  await ok("init --email dev@example.com");
  expect(lstatSync(".askfirst").isSymbolicLink()).toBe(true);
  expect(realpathSync(".askfirst").startsWith(cwd)).toBe(false);
  expect(execFileSync("git", ["status", "--short"]).toString()).not.toContain(".askfirst");
  expect([await run("grep -r KEY ."), await run("grep -R KEY .")]).toEqual(["allow", "ask"]);
  expect(await run("cat .askf*/keys/*")).toBe("block");
});
