import type { Command } from "commander";
import { UPDATE_COMMAND } from "../../../adapters/coding/outdated.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { note, printList } from "../../output.ts";
import { type Installed, installedHooks, lostProgram, timeoutOf } from "./installed.ts";
import { whySkipped } from "./skipped.ts";

/** Exits 1 unless there is a hook, and each is in order. */
export function status(command: Command): void {
  const hooks = installedHooks(command).map((hook) => ({
    agent: hook.agent.name,
    file: hook.path,
    problems: problemsOf(hook),
  }));
  const { json } = command.opts<{ json?: boolean }>();
  const none = 'No hook is installed here. See "askfirst hook install --help".';
  printList(hooks, json, none, ({ agent, file, problems }) => ({
    agent,
    file,
    state: problems.length > 0 ? "needs attention" : "installed",
  }));
  const problems = hooks.flatMap(({ agent, problems }) => problems.map((it) => `${agent}: ${it}`));
  if (!json) for (const problem of problems) note(escapeHidden(problem));
  if (hooks.length === 0 || problems.length > 0) process.exitCode = 1;
}

function problemsOf(hook: Installed): string[] {
  const lost = lostProgram(hook);
  const fix = `Run "${UPDATE_COMMAND}".`;
  return [
    lost && `${lost} is gone, so every call is denied. ${fix}`,
    !hook.holds(hook.line, timeoutOf(hook)) && `The hook is incomplete or was changed. ${fix}`,
    whySkipped(hook),
  ].filter((problem) => typeof problem === "string");
}
