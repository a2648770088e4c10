import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { gateHooks } from "../../../src/adapters/claude-agent.ts";
import { scriptedReviewer } from "../../../src/testing/index.ts";
import { served } from "../shop-gate.ts";
import { codingProject } from "./project.ts";
import { claude } from "./scripted-claude.ts";

const says = (text) => expect.stringContaining(text);
const append = (line) => ["Bash", { command: `sh -c "echo ${line} >> log"` }];
const write = (file_path) => ["Write", { file_path, content: "hello" }];

test("calls that Claude Code has pre-approved still meet the gate", async () => {
  const { cwd, client, actions } = await codingProject();
  const canUseTool = vi.fn();
  const hooks = gateHooks(client, { wait: 0 });
  const script = [
    write("a.txt"),
    append("one"),
    write(".git/config"),
    ["Bash", { command: "ls nothing" }],
  ];
  const { results } = await claude(script, {
    cwd,
    hooks,
    canUseTool,
    allowedTools: ["Bash", "Write"],
  });

  expect(canUseTool).not.toHaveBeenCalled();
  expect(results.slice(1, 3)).toEqual([says("Not run yet"), says("changed with git")]);
  const exist = ["a.txt", "log", ".git/config"].map((file) => existsSync(join(cwd, file)));
  expect(exist).toEqual([true, false, false]);
  expect(await actions()).toMatchObject([
    { state: "succeeded" },
    { state: "pending" },
    { state: "blocked" },
    { state: "succeeded" },
  ]);
  expect((await client.get((await actions()).at(-1).id)).result).toEqual({ exitCode: 2 });
});

test("a call that the policy merely allows is left to Claude Code's own permissions", async () => {
  const { cwd, client, actions } = await codingProject();
  const canUseTool = async () => ({ behavior: "deny", message: "Not today." });
  const { results } = await claude([write("a.txt")], { cwd, hooks: gateHooks(client), canUseTool });
  expect(results).toEqual([says("Not today.")]);
  expect(existsSync(join(cwd, "a.txt"))).toBe(false);
  expect(await actions()).toMatchObject([{ decision: "allow", state: "failed" }]);
});

test("what a person approves or edits runs once, and what they reject never does", async () => {
  const { cwd, gate, actions } = await codingProject();
  const answers = ["approve", { edit: append("edited")[1] }, { reject: "Not that one." }];
  await scriptedReviewer(gate, { roles: ["developer"], answer: () => answers.shift() });
  const hooks = gateHooks((await served(gate)).client);
  const { results, text } = await claude(["one", "two", "three", "three"].map(append), {
    cwd,
    hooks,
  });

  expect(readFileSync(join(cwd, "log"), "utf8")).toBe("one\nedited\n");
  expect(text).toMatch(/A reviewer changed this call's arguments.*echo edited/);
  expect(results.slice(2)).toEqual([says("Not that one."), says("Not that one.")]);
  const states = (await actions()).map(({ state }) => state);
  expect(states).toEqual(["succeeded", "succeeded", "rejected", "blocked"]);
});

test("a gate that is down runs nothing, where a hook that throws lets the call go on", async () => {
  const { cwd, gate } = await codingProject();
  const { client, server } = await served(gate);
  await server.close();
  const options = { cwd, allowedTools: ["Bash"] };
  const { results } = await claude([append("gated")], { ...options, hooks: gateHooks(client) });
  expect(results).toEqual([says("cannot be reached")]);

  const hooks = { PreToolUse: [{ hooks: [() => client.whoami()] }] };
  await claude([append("ungated")], { ...options, hooks });
  expect(readFileSync(join(cwd, "log"), "utf8")).toBe("ungated\n");
});
