import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { definePolicy, loadPolicy } from "../../src/files/load-policy.ts";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import { PolicyError } from "../../src/policy/read/problem.ts";

export const examplePath = "examples/policies/support-desk.yaml";
export const usd = { type: "money", currency: "USD" };
export const english = { locale: "en", timeZone: "UTC" };

export function callOf(tool, args, extra = {}) {
  const caller = { tenant: "shop", agent: "bot", userRoles: [], attested: true };
  return { ...caller, tool, args, protectedPaths: [], ...extra };
}

/** The assessment and the decision together. `used` gives each budget's use by name. */
export function run(policy, tool, args, { used = {}, ...extra } = {}) {
  const assessment = assess(policy, callOf(tool, args, extra));
  return { ...assessment, ...decide(assessment, (charge) => used[charge.budget] ?? 0) };
}

/** A policy with one tool, `t`, and a roomy allowance, `room`. */
export function oneTool(tool, { budgets, ...rest } = {}) {
  return definePolicy({
    version: 1,
    budgets: { room: { calls: 100, per: "agent", window: "1h" }, ...budgets },
    tools: { t: { class: "read", approvers: "lead", ...tool } },
    ...rest,
  });
}

export function errorsOf(compile) {
  try {
    compile();
  } catch (error) {
    if (error instanceof PolicyError) return error.problems.filter((p) => p.severity === "error");
    throw error;
  }
  return [];
}

/** A folder holding the given files, removed after the test. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-policy-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export function loadText(text, others = {}) {
  return loadPolicy(join(folderWith({ "policy.yaml": text, ...others }), "policy.yaml"));
}
