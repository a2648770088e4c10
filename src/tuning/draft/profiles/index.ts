import { filesystem } from "./filesystem.ts";
import { git } from "./git.ts";
import { github } from "./github.ts";
import { playwright } from "./playwright.ts";
import type { Profile, ToolProfile } from "./profile.ts";
import { everything, fetch, memory, postgres } from "./small.ts";

const profiles: Profile[] = [
  filesystem,
  git,
  github,
  playwright,
  fetch,
  memory,
  postgres,
  everything,
];

export interface KnownTool extends ToolProfile {
  server: string;
}

/** What the profiles say of a server's tools, by the names that it gives them itself. */
export function knownTools(tools: readonly string[], called = ""): Map<string, KnownTool> {
  const fitting = profiles.filter(
    (profile) =>
      (profile.called?.test(called) ?? true) &&
      profile.signs.some((sign) => sign.every((tool) => tools.includes(tool))),
  );
  return new Map(
    fitting.flatMap(({ name: server, tools: known }) =>
      Object.entries(known).map(([name, tool]) => [name, { ...tool, server }] as const),
    ),
  );
}
