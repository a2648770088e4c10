import type { Command } from "commander";
import { badInput } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { note } from "../../output.ts";
import { installedHooks } from "./installed.ts";

export function uninstall(command: Command): void {
  const [hook, ...others] = installedHooks(command);
  if (!hook) {
    note("There is no such hook here, so nothing was changed.");
    return;
  }
  if (others.length > 0) {
    const names = [hook, ...others].map(({ agent }) => agent.name).join(", ");
    throw badInput(`Several agents have the hook here. Name one with --for: ${names}.`);
  }
  hook.remove();
  note(escapeHidden(`Removed the hook from ${hook.path}. The policy and the store stay.`));
}
