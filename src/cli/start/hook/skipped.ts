import { parse as parseJsonc } from "jsonc-parser";
import { codexTrusts } from "../../../adapters/coding/agents/codex-trust.ts";
import { textOf } from "./hook-file.ts";
import type { Installed } from "./installed.ts";

/** What in the agent's own settings keeps it from running an installed hook. */
export function whySkipped({ agent, path }: Installed): string | undefined {
  if (agent.name === "codex") return codexTrusts(path, process.cwd()) ? undefined : agent.nextStep;
  const switchedOff = [path, ...agent.ownFiles(process.cwd())]
    .filter((file) => file.endsWith(".json"))
    .find((file) => {
      const settings = parseJsonc(textOf(file));
      return settings?.disableAllHooks === true || settings?.hooksConfig?.enabled === false;
    });
  return switchedOff && `${switchedOff} turns hooks off, so no call meets the gate.`;
}
