import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { run } from "../../src/cli/program.ts";
import { openGate } from "../../src/gate/open.ts";

/** Moves the test into an empty folder, with none of the caller's own settings. */
export function enterEmptyFolder() {
  const before = process.cwd();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-cli-")));
  process.chdir(folder);
  for (const name of Object.keys(process.env)) {
    if (name.startsWith("ASKFIRST_")) vi.stubEnv(name, undefined);
  }
  const state = mkdtempSync(join(tmpdir(), "askfirst-state-"));
  vi.stubEnv("XDG_STATE_HOME", state);
  vi.stubEnv("CLAUDE_CODE_ENTRYPOINT", undefined);
  onTestFinished(() => {
    rmSync(state, { recursive: true, force: true });
    vi.unstubAllEnvs();
    process.chdir(before);
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

/** Runs a command line in this process. `words` is split at spaces, and `more` is not. */
export async function askfirst(words, ...more) {
  const output = { stdout: "", stderr: "" };
  const spies = ["stdout", "stderr"].map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text, written) => {
      output[name] += text;
      written?.();
      return true;
    }),
  );
  try {
    await run([...words.split(" "), ...more]);
    return { ...output, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

/** The stdout of a command that must succeed. */
export async function ok(words, ...more) {
  const { code, stdout, stderr } = await askfirst(words, ...more);
  expect(code, stderr).toBe(0);
  return stdout.trimEnd();
}

export async function json(words, ...more) {
  return JSON.parse(await ok(words, ...more, "--json"));
}

/** A folder after `init`, with the first person's token and an agent on the same store. */
export async function project() {
  const folder = enterEmptyFolder();
  const token = await ok("init --email ana@shop.example");
  const gate = await openGate({ policy: "askfirst.yaml" });
  onTestFinished(() => gate.close());
  const agent = gate.agent("support-bot");
  let calls = 0;
  const propose = (tool, args, more) => agent.propose({ tool, args, ...more }, `call-${calls++}`);
  const refund = (amount, customer = "c_88", more = {}) =>
    propose("issue_refund", { customer, amount }, more);
  return { folder, token, gate, agent, propose, refund };
}
