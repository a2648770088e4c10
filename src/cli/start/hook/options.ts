import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { type AgentName, agentNamed, agentNames } from "../../../adapters/coding/agents/names.ts";
import { DEFAULT_WAIT } from "../../../adapters/coding/deadline.ts";
import { waitMs } from "../../../client/wait.ts";
import { AskfirstError } from "../../../fault.ts";

/** Claude Code lets a call go on after 600 s, unless its settings say otherwise. */
const LONGEST_WAIT_MS = 9 * 60_000;

/** All that an answer depends on besides the event, with every path absolute. */
export type HookOptions = ReturnType<typeof readHookOptions>;

const text = { type: "string" } as const;

/** The hook's command line, read without the argument parser that the other commands load. */
export function readHookOptions(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      for: text,
      project: text,
      policy: text,
      data: text,
      database: text,
      url: text,
      agent: text,
      tenant: text,
      user: text,
      wait: text,
      protect: { ...text, multiple: true },
      "no-resident": { type: "boolean" },
    },
  });
  const { env } = process;
  const host = agentFor(values.for ?? "claude-code");
  // An agent starts a hook in whichever folder the agent has moved to.
  const project = resolve(
    values.project ?? ((host === "claude-code" && env.CLAUDE_PROJECT_DIR) || ""),
  );
  const data = resolve(project, values.data || env.ASKFIRST_DATA || ".askfirst");
  const policy = values.policy || env.ASKFIRST_POLICY || "askfirst.yaml";
  // A store named on the command line beats a URL left in the environment.
  const url = values.url ?? ((values.data ?? values.database) ? undefined : env.ASKFIRST_URL);
  const program = fileURLToPath(new URL("../../..", import.meta.url));
  return {
    host,
    data,
    folder: join(data, "hook"),
    database: values.database || env.ASKFIRST_DATABASE_URL || undefined,
    url: url || undefined,
    key: env.ASKFIRST_KEY,
    publicUrl: env.ASKFIRST_PUBLIC_URL || undefined,
    agent: values.agent ?? host,
    tenant: values.tenant,
    user: values.user,
    waitMs: hookWaitMs(values.wait),
    project,
    protect: [policy, data, program, ...(values.protect ?? [])].map((path) =>
      resolve(project, path),
    ),
    // Claude Code says "sdk-cli" when it only prints, and other things inside other programs.
    atTerminal: host === "claude-code" && env.CLAUDE_CODE_ENTRYPOINT === "cli",
    resident: !values["no-resident"] && process.platform !== "win32",
  };
}

export function agentFor(spelling: string): AgentName {
  const name = agentNamed(spelling);
  if (name) return name;
  throw new AskfirstError("invalid_request", `--for takes one of ${agentNames.join(", ")}.`);
}

export function hookWaitMs(wait = DEFAULT_WAIT): number {
  const ms = waitMs(wait);
  if (ms <= LONGEST_WAIT_MS) return ms;
  throw new AskfirstError("invalid_request", "--wait can be at most 9m.");
}
