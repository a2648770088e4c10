import { symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { enterEmptyFolder } from "../cli/shell.ts";
import { about, attach, call, desk, namesOf, status } from "./setup.ts";

test("a line's files are those of the proxy's folder, wherever the gate runs", async () => {
  const run = {
    class: "production",
    approvers: "finance",
    args: { command: "shell" },
    rules: [{ if: { "args.command": { commands: ["$look"] } }, then: "allow", budgets: ["all"] }],
  };
  const budgets = { all: { calls: 9, window: "1h", per: "agent" } };
  const { start, served, approve } = await desk(
    definePolicy({ version: 1, budgets, tools: { run } }),
  );
  served.tools.push({ name: "run", inputSchema: { type: "object" } });
  enterEmptyFolder();
  writeFileSync(".env", "KEY=1");
  symlinkSync(".env", "notes");
  const client = await attach(start());
  await call(client, "run", { command: "cat other" });
  const { id, state } = about(await call(client, "run", { command: "cat n*" }));
  expect([state, served.calls.length]).toEqual(["pending", 1]);
  await approve(id);
  await status(client, id);
  expect(served.calls).toHaveLength(2);
});

test("under `unlisted`, an undeclared tool is hidden and runs only once approved", async () => {
  const unlisted = { class: "production", approvers: "finance" };
  const { start, served, approve } = await desk(
    definePolicy({ version: 1, unlisted, tools: { look_up: { class: "read" } } }),
  );
  const client = await attach(start());
  expect(await namesOf(client)).not.toContain("wipe");
  const { id, state } = about(await call(client, "wipe"));
  expect([state, served.calls]).toEqual(["pending", []]);
  await approve(id);
  await status(client, id);
  expect(served.calls).toHaveLength(1);
});
