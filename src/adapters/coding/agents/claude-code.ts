import { eventNames, gatingEvents, readEvent } from "../event.ts";
import { settingsFiles } from "../settings.ts";
import type { CodingAgent } from "./agent.ts";

/** Its tools, events and answers are the ones into which the other agents' are translated. */
export const claudeCode: CodingAgent = {
  name: "claude-code",
  title: "Claude Code",
  file: ".claude/settings.local.json",
  events: { gating: gatingEvents, others: eventNames.slice(gatingEvents.length) },
  settings: {
    entry: (command, timeout) => ({
      hooks: [{ type: "command", command, ...(timeout && { timeout, onFailure: "block" }) }],
    }),
  },
  ownFiles: (project) => settingsFiles(project, project),
  read: readEvent,
  write: (answer) => answer,
};
