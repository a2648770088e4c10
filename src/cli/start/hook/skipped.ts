import { dirname, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { codexTrusts } from "../../../adapters/coding/agents/codex-trust.ts";
import { copilotHome } from "../../../adapters/coding/agents/copilot.ts";
import { geminiHome } from "../../../adapters/coding/agents/gemini.ts";
import type { AgentName } from "../../../adapters/coding/agents/names.ts";
import { isUnder } from "../../../policy/decide/paths.ts";
import { textOf } from "./hook-file.ts";
import type { Installed } from "./installed.ts";

const settingsIn = (...path: string[]) => parseJsonc(textOf(join(...path))) ?? {};

/** For the agents that keep it in a file: whether the person has told them to trust this hook. */
const trusts: Partial<Record<AgentName, (file: string, project: string) => boolean>> = {
  codex: codexTrusts,
  gemini(_file, project) {
    const { security } = settingsIn(geminiHome(), "settings.json");
    if (security?.folderTrust?.enabled === false) return true;
    const [nearest] = Object.entries(settingsIn(geminiHome(), "trustedFolders.json"))
      .filter(([path, level]) => isUnder(level === "TRUST_PARENT" ? dirname(path) : path, project))
      .sort(([a], [b]) => b.length - a.length);
    return nearest !== undefined && nearest[1] !== "DO_NOT_TRUST";
  },
  copilot(_file, project) {
    const { trustedFolders = [] } = settingsIn(copilotHome(), "config.json");
    return [trustedFolders].flat().some((folder) => isUnder(String(folder), project));
  },
};

/** What in the agent's own settings keeps it from running an installed hook. */
export function whySkipped({ agent, path }: Installed): string | undefined {
  const project = process.cwd();
  const switchedOff = [path, ...agent.ownFiles(project)]
    .filter((file) => file.endsWith(".json"))
    .find((file) => {
      const { disableAllHooks, hooksConfig } = settingsIn(file);
      return disableAllHooks === true || hooksConfig?.enabled === false;
    });
  if (switchedOff) return `${switchedOff} turns hooks off, so no call meets the gate.`;
  if (trusts[agent.name]?.(path, project) !== false) return undefined;
  return `No call meets the gate yet. ${agent.nextStep}`;
}
