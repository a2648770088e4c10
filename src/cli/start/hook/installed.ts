import { existsSync } from "node:fs";
import type { Command } from "commander";
import type { CodingAgent } from "../../../adapters/coding/agents/agent.ts";
import { codingAgents } from "../../../adapters/coding/agents/index.ts";
import { hostTimeout } from "../../../adapters/coding/deadline.ts";
import { programIn } from "./command-line.ts";
import { type HookFile, openHookFile, textOf } from "./hook-file.ts";
import { agentFor, hookWaitMs } from "./options.ts";

export type Installed = HookFile & { line: string };

/** The agent that `--for` names, or else Claude Code. */
export function namedAgent(command: Command): CodingAgent {
  return codingAgents[agentFor(command.opts().for ?? "claude-code")];
}

/** The hook that `--for` or `--settings` names, or with neither, every one in this folder. */
export function installedHooks(command: Command): Installed[] {
  const { for: name, settings } = command.opts<{ for?: string; settings?: string }>();
  const agents = name === undefined ? Object.values(codingAgents) : [namedAgent(command)];
  return agents
    .filter((agent) => textOf(settings ?? agent.file).includes(` hook ${agent.name}`))
    .map((agent) => openHookFile(agent, settings))
    .filter((file): file is Installed => file.line !== undefined);
}

/** The time-out that goes with the line's own `--wait`. */
export function timeoutOf({ line }: Installed): number {
  const [, quoted, plain] = / '--wait=([^']+)'| --wait[= ](\S+)/.exec(line) ?? [];
  return hostTimeout(hookWaitMs(quoted ?? plain));
}

export function isRemote({ line }: Installed): boolean {
  return / '?--url=/.test(line);
}

export function lostProgram({ line }: Installed): string | undefined {
  const program = programIn(line);
  return program && !existsSync(program) ? program : undefined;
}
