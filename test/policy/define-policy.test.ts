import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { definePolicy } from "../../src/files/load-policy.ts";
import { run } from "./setup.ts";

test("definePolicy's types take a sound policy and refuse each marked mistake", () => {
  const options = "--ignoreConfig --noEmit --strict --skipLibCheck --allowImportingTsExtensions";
  const target = "--module nodenext --target es2023 --types node";
  const words = `${options} ${target} test/policy/define-policy.types.ts`.split(" ");
  const { status, stdout } = spawnSync("node_modules/.bin/tsc", words, { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test("changing the document afterwards does not change the policy", () => {
  const tool = { class: "read", args: { id: "string" }, decision: "block" };
  const policy = definePolicy({ version: 1, tools: { t: tool } });
  tool.decision = undefined;
  expect(run(policy, "t", { id: "a" }).verdict).toBe("block");
  expect(policy.document.tools.t.decision).toBe("block");
});

test("a mistake is placed by its path in the document", () => {
  expect(() => definePolicy({ version: 1, tools: { t: { class: "raed" } } })).toThrow(
    'tools.t.class: There is no class "raed". Did you mean "read"?',
  );
});
