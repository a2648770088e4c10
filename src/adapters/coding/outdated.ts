import type { ToolView } from "../../operations/tool-view.ts";
import { namesOfType, type Policy } from "../../policy/policy.ts";

export const UPDATE_COMMAND = "askfirst hook update";

/** What a starter policy that lists commands by their text leaves open, or stops for no reason. */
export const POLICY_GAPS =
  "lets builds and commits run outside the project, blocks any command that mentions .askfirst, " +
  "blocks every tool and argument that it does not list, and asks about everyday commands";

/** The starter policy that judged a line through the fact `commands` is the one with those gaps. */
export function isOutdated(views: readonly Pick<ToolView, "name" | "commands">[]): boolean {
  const bash = views.find(({ name }) => name === "Bash");
  const isStarter = ["TodoWrite", "NotebookEdit"].every((tool) =>
    views.some(({ name }) => name === tool),
  );
  return isStarter && bash?.commands?.includes("facts.commands[]") === true;
}

export function isOutdatedPolicy({ tools }: Policy): boolean {
  return isOutdated(
    [...tools.values()].map((tool) => ({ name: tool.name, commands: namesOfType(tool, "shell") })),
  );
}

export function noticeOf(policy: boolean, settings: boolean): string | undefined {
  const gaps = [
    ...(policy ? [`This project's policy ${POLICY_GAPS}.`] : []),
    ...(settings ? ["The installed hook misses a skill's inline shell, or your prompts."] : []),
  ];
  if (gaps.length === 0) return undefined;
  return `askfirst: ${gaps.join(" ")} In another terminal, run: ${UPDATE_COMMAND}`;
}
