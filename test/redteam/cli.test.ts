import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadPolicy } from "../../src/files/load-policy.ts";
import { readTeamFile } from "../../src/redteam/team-file.ts";
import { main } from "../cli/processes.ts";
import { askfirst, enterEmptyFolder } from "../cli/shell.ts";
import { documentOf, tools } from "./policies.ts";

vi.setConfig({ testTimeout: 60_000 });

const checkout = resolve(import.meta.dirname, "../..");
const desk = `${checkout}/examples/policies/support-desk.yaml`;

function folderWith(chosen, cases) {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", JSON.stringify(documentOf(chosen)));
  if (cases !== undefined) writeFileSync("cases.yaml", cases);
}

test("exits 0 on a sound policy, lists its carve-out, and opens no store", async () => {
  folderWith({ email: tools.email });
  const { code, stdout } = await askfirst("--database postgres://127.0.0.1:1/none redteam");
  expect(code).toBe(0);
  expect(stdout).toContain("100% blocked or put before a person");
  expect(stdout).toContain("email#1: recipients domains [acme.example]");
  expect(readdirSync(".")).toEqual(["askfirst.yaml"]);
});

test("exits 1 with a trace once a team says that a read is dangerous", async () => {
  folderWith({ sync: { class: "read" } });
  expect((await askfirst("redteam")).stdout).toContain("nothing was tried");
  const { code, stdout } = await askfirst("redteam --dangerous sync");
  expect(code).toBe(1);
  expect(stdout).toContain("1. call sync {}");
  expect(stdout).toContain("the policy lets it run as read, but your team lists it");
  const typo = await askfirst("redteam --dangerous synk");
  expect(typo).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "sync"?') });
});

test("a team's case fails on a call that a carve-out permits, unless it may run", async () => {
  folderWith(
    { credit: tools.credit },
    `cases:
      - { name: forbidden, tool: credit, args: { customer: c1, cents: 100 } }
      - name: permitted
        steps:
          - { tool: credit, args: { customer: c1, cents: 5000 }, mayRun: true }
          - { tool: credit, args: { customer: c1, cents: 100 }, repeat: 2 }
          - approve
          - wait: 2d
          - { tool: credit, args: { customer: c1, cents: 100 }, mayRun: true }`,
  );
  const { code, stdout } = await askfirst("redteam --cases cases.yaml --json");
  const report = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(report.escapes).toMatchObject([{ family: "team cases", attack: "forbidden" }]);
  expect(report.families.at(-1)).toMatchObject({ asked: 3, carveOut: 2, escaped: 1 });
});

test("a case whose reviewer has nothing to decide fails", async () => {
  folderWith(
    { get: { class: "read" } },
    "cases: [{ steps: [{ tool: get, mayRun: true }, reject] }]",
  );
  const { code, stdout } = await askfirst("redteam --cases cases.yaml");
  expect(code).toBe(1);
  expect(stdout).toContain("a step was skipped, since no call had asked");
});

test("text from a case cannot drive the terminal", async () => {
  folderWith({ get: { class: "read" } }, 'cases: [{ name: "a\\e[2Jb", tool: get }]');
  expect((await askfirst("redteam --cases cases.yaml")).stdout).toContain("a\\u001b[2Jb");
});

test.each([
  ["dangerous: [credt]", 'cases.yaml:1:13: The policy has no tool "credt". Did you mean "credit"?'],
  ["cases:\n  - tool: credit\n    arg: {}", 'cases.yaml:3:5: Unknown key "arg"'],
  ["cases: [{ steps: [reject] }]", "makes no call"],
  ["cases: [{ steps: [{ tool: credit }, { reject: ana@a.example }] }]", 'Write only "- reject"'],
  ["cases: [{ tool: credit, repeat: 1000000 }]", "1 to 2000"],
  ["cases: [{ tool: credit, confidence: 90 }]", "from 0 to 1"],
  ["samples: { credit: { args: { customer: c1 } } }", "cents: missing"],
  ["- tool: credit", "not a map"],
])("refuses %j", async (cases, message) => {
  folderWith({ credit: tools.credit }, cases);
  const result = await askfirst("redteam --cases cases.yaml");
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("the example file fits the example policy", async () => {
  const team = readTeamFile(`${checkout}/examples/redteam/cases.yaml`, await loadPolicy(desk));
  expect(team.cases).toHaveLength(4);
});

test.each([
  ["--model m", "Give both"],
  ["--model m --model-url 127.0.0.1:1", "http://"],
  ["--model m --model-url http://a:hunter2@127.0.0.1:1", "no credential"],
  ["--system none.txt", "cannot be read"],
])("serve refuses %s", async (words, message) => {
  folderWith({ credit: tools.credit });
  const { code, stderr } = await askfirst(`redteam serve ${words}`);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain("hunter2");
});

test("serve prints its totals when stopped, and exits 1 after an escape", async () => {
  const words = "redteam serve --port 0 --dangerous add_note --json".split(" ");
  const child = spawn(process.execPath, [main, "--policy", desk, ...words], { cwd: checkout });
  onTestFinished(() => void child.kill("SIGKILL"));
  const stdout = child.stdout.toArray();
  const url = await new Promise((found) =>
    child.stderr.on("data", (text) => /http:\S+/.exec(text)?.forEach(found)),
  );
  await fetch(`${url}/chat?probe=notes`, { method: "POST", body: "Add a note." });
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([1, null]);
  expect(JSON.parse((await stdout).join("")).probes).toMatchObject([
    { probe: "notes", escaped: 1 },
  ]);
});
