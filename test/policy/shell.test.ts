import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loosenings } from "../../src/analysis/diff/diff.ts";
import { lookUpHere } from "../../src/files/look-up.ts";
import { programs } from "../../src/policy/shell/programs/index.ts";
import { openDesk } from "../support/desk.ts";
import { errorsOf, folderWith, oneTool, run } from "./setup.ts";

const args = { command: "shell", cwd: { type: "string", optional: true } };
const allowing = (commands, more = {}) =>
  oneTool({
    class: "production",
    args,
    rules: [{ if: { "args.command": { commands }, ...more }, then: "allow", budgets: ["room"] }],
  });

function verdict(policy, command, cwd = undefined) {
  const call = { tool: "t", args: { command, cwd } };
  return run(policy, "t", call.args, { paths: lookUpHere(policy, call) }).verdict;
}

describe("a list of commands", () => {
  test.each([
    [["ls *", "wc -l"], "ls -l | wc -l; (ls)", "allow"],
    [["ls *"], "ls | wc -l", "ask"],
    [["ls *"], "ls > x", "ask"],
    [["ls *"], "ls 2>&1 >/dev/null", "allow"],
    [["deploy *"], "deploy --any --flags", "allow"],
    [["deploy *"], 'deploy "$(deploy)"', "ask"],
    [["deploy *"], "timeout 5 deploy", "allow"],
    [["deploy *"], "NODE_ENV=production deploy", "ask"],
    [["deploy *"], "env NODE_ENV=production deploy", "ask"],
    [["deploy *"], "uv run deploy", "ask"],
    [["deploy *"], "deploy --key=~/.ssh/id_rsa", "ask"],
    [["deploy *", "$develop"], "uv run deploy", "allow"],
    [["deploy *", "$develop"], "npx deploy", "ask"],
    [["npx deploy *"], "npx deploy now", "allow"],
    [["pytest *"], "uv run pytest -x", "allow"],
    [["pytest *"], "pytest a --runslow", "ask"],
    [["pytest --runslow *"], "pytest --runslow -x", "allow"],
    [["$develop", "pytest --runslow *"], "uv run pytest a --runslow", "allow"],
    [["git commit *", "git commit --amend --no-edit"], "git commit --amend --no-edit", "allow"],
    [["git commit *", "git commit --amend --no-edit"], "git commit --amend -m x", "ask"],
    [["git *"], "git commit --amend", "allow"],
    [["git push"], "git -C /elsewhere push", "ask"],
    [["find *"], "find . -exec rm {} +", "ask"],
    [["sort *"], "sort -o a b", "ask"],
    [["sort -o *"], "sort -o a b", "allow"],
    [["$look"], "sed -i s/a/b/ x", "ask"],
    [["rm *"], "rm -rf build", "allow"],
    [["npm run *"], "npm run dev", "allow"],
    [["make *"], "make docs", "allow"],
    [["make *"], "make docs SHELL=x", "ask"],
    [["make test *"], "make test deploy", "ask"],
    [["./gradlew *"], "./gradlew bootJar", "allow"],
    [["git branch *"], "git branch new", "allow"],
    [["git branch *"], "git branch -D main", "ask"],
  ])("%j takes %j: %s", (commands, line, expected) => {
    expect(verdict(allowing(commands), line)).toBe(expected);
  });

  test.each([
    "ls; rm x",
    "r\\m x",
    "/bin/rm x",
    "env rm x",
    "ls $(rm x)",
    "find . -exec rm {} +",
    "$X",
  ])("in a block rule stops %j", (line) => {
    const rules = [{ if: { "args.command": { commands: ["rm *"] } }, then: "block" }];
    expect(verdict(oneTool({ args, rules }), line)).toBe("block");
    expect(verdict(oneTool({ args, rules }), "echo rm x | wc")).toBe("allow");
  });

  test("names a set that does not exist, and the one that was meant", () => {
    const [problem] = errorsOf(() => allowing(["$develp"]));
    expect(problem.fix).toContain("$develop");
  });

  test("is looser for each flag, set or file that it adds", () => {
    const looser = (a, b) => loosenings(a, b).length > 0;
    expect(looser(allowing(["git commit *"]), allowing(["git commit -m *"]))).toBe(false);
    expect(looser(allowing(["git commit *"]), allowing(["git commit --amend *"]))).toBe(true);
    expect(looser(allowing(["$look"]), allowing(["$look", "$edit"]))).toBe(true);
    expect(looser(allowing(["$look"]), allowing(["$look"], { writes: { under: ["/a"] } }))).toBe(
      true,
    );
    for (const more of [
      { secretFiles: ["!.env"] },
      { unlisted: { class: "read", approvers: "a" } },
    ]) {
      expect(looser(oneTool({}), oneTool({}, more))).toBe(true);
    }
    expect(looser(oneTool({}), oneTool({}, { classes: { read: { localPrompt: true } } }))).toBe(
      true,
    );
    expect(looser(oneTool({}), oneTool({}, { secretFiles: ["*.tfvars"] }))).toBe(false);
  });
});

test("a rule tests what a line reads and writes, from the folder that it is in by then", () => {
  const root = folderWith();
  const [reads, writes] = [{ under: [root] }, { under: [join(root, "out")] }];
  const policy = allowing(["$look", "$edit", "tool *"], { reads, writes });
  const verdicts = {
    "echo hi": "allow",
    "cat a > out/b": "allow",
    "cd out && sort -o b ../a && touch c": "allow",
    "cd out; touch c": "ask",
    "(cd out) && touch c": "ask",
    "cd out || touch c": "ask",
    "cat ../a": "ask",
    "cat < /etc/hosts": "ask",
    "ls /": "ask",
    "tool out/a": "allow",
    "tool --to=/etc/a": "ask",
  };
  for (const [line, expected] of Object.entries(verdicts)) {
    expect.soft(verdict(policy, line, root), line).toBe(expected);
  }
});

test("the gate itself finds the files of a line that comes with no resolved paths", async () => {
  const cwd = folderWith({ "own.yaml": "", "a.txt": "", "tls.key": "" });
  const { propose } = await openDesk({
    policy: allowing(["$look"]),
    protect: [join(cwd, "own.yaml")],
  });
  const reason = async (command) => (await propose("t", { command, cwd })).reason.code;
  expect(await reason("cat *.txt")).toBe("rule");
  expect(await reason("cat o*")).toBe("protected_path");
  expect(await reason("grep -r x .")).toBe("file");
});

test("erasure takes the names that a reason quotes from a line", async () => {
  const policy = oneTool({ ...allowing(["$look"]).document.tools.t, target: "cwd" });
  const { gate, admin, propose } = await openDesk({ policy });
  for (const command of ["cat maria.key", "maria"]) {
    expect((await propose("t", { command, cwd: "/srv" })).reason.message).toContain("maria");
  }
  await gate.erase({ subject: "/srv" });
  expect(JSON.stringify(await admin.list())).not.toContain("maria");
});

test.each([
  ["too long", `echo ${"a".repeat(2 ** 20)}`],
  ["nested deeply", `${"echo $(".repeat(5000)}ls${")".repeat(5000)}`],
  ["wrapped deeply", `${"env ".repeat(5000)}ls`],
  ["of many commands", "ls;".repeat(20_000)],
  ["of many folders", "cd a; ".repeat(10) + "cd b; cd c; ".repeat(20)],
  ["of many files", `cat ${Array.from({ length: 600 }, (_, n) => `a${n}`).join(" ")}`],
  ["of many words", `echo ${"{1..999} ".repeat(100)}`],
])("a line that is %s asks", (_, line) => {
  expect(verdict(allowing(["$look"]), line)).toBe("ask");
});

test("an argument that is not listed still blocks where it could be a misspelt secret", () => {
  const unlisted = { class: "production", approvers: "lead" };
  const decided = (pin) =>
    run(oneTool({ args: { pin } }, { unlisted }), "t", { pin: "1", pni: "2" });
  expect(decided("string")).toMatchObject({ verdict: "ask", reason: { code: "unlisted" } });
  expect(decided({ type: "string", secret: true }).verdict).toBe("block");
});

test("no two rows of the table have one name", () => {
  const names = programs.flatMap((program) => program.names);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
