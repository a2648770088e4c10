import type { Command } from "commander";

/** Gives a command, which already has its name and summary, its options and its action. */
export type Define = (command: Command) => void;

type Entry = [name: string, summary: string, load: () => Promise<Define>];

/** Every command, under its heading in the help. Only the one that runs is loaded. */
// biome-ignore format: a table
export const commands: Record<string, Entry[]> = {
  "Start:": [
    ["demo", "watch a scripted agent meet a real gate", async () => (await import("./start/demo.ts")).demo],
    ["init", "write a first policy and add the first person", async () => (await import("./start/init.ts")).init],
    ["serve", "run the gate's HTTP server", async () => (await import("./start/serve.ts")).serve],
    ["mcp", "put the gate in front of MCP servers", async () => (await import("./start/mcp/mcp.ts")).mcp],
    ["mcp-login", "sign in to a remote MCP server", async () => (await import("./start/mcp/login.ts")).mcpLogin],
    ["hook", "put the gate in front of a coding agent", async () => (await import("./start/hook/hook.ts")).hook],
  ],
  "Decide:": [
    ["pending", "list what waits for a decision", async () => (await import("./decide/actions.ts")).pending],
    ["show", "show all of one action", async () => (await import("./decide/actions.ts")).show],
    ["approve", "approve an action", async () => (await import("./decide/votes.ts")).approve],
    ["approve-group", "approve asks of one run and tool together", async () => (await import("./decide/groups.ts")).approveGroup],
    ["reject", "reject an action, and others like it", async () => (await import("./decide/votes.ts")).reject],
    ["edit", "change an action's arguments", async () => (await import("./decide/votes.ts")).edit],
    ["request-changes", "send an action back to its agent", async () => (await import("./decide/votes.ts")).requestChanges],
    ["done", "mark a suggestion as done by hand", async () => (await import("./decide/votes.ts")).done],
    ["cancel", "withdraw an action that has not run", async () => (await import("./decide/actions.ts")).cancel],
    ["resolve", "say what came of an unknown run", async () => (await import("./decide/actions.ts")).resolve],
    ["reveal", "show an action's secrets; audited", async () => (await import("./decide/actions.ts")).reveal],
    ["standing", "list and revoke standing approvals", async () => (await import("./decide/standing.ts")).standing],
    ["appeals", "file and answer appeals of automated decisions", async () => (await import("./decide/appeals.ts")).appeals],
  ],
  "Stop:": [
    ["holds", "list and lift the holds that refusals leave", async () => (await import("./stop/holds.ts")).holds],
    ["stop", "stop an action, and the rest of its run", async () => (await import("./stop/freezes.ts")).stop],
    ["freeze", "stop a run, an agent or the tenant", async () => (await import("./stop/freezes.ts")).freeze],
    ["unfreeze", "end a freeze", async () => (await import("./stop/freezes.ts")).unfreeze],
    ["freezes", "list the freezes", async () => (await import("./stop/freezes.ts")).freezes],
  ],
  "Administer:": [
    ["people", "manage reviewers and their tokens", async () => (await import("./administer/people.ts")).people],
    ["keys", "manage the keys of agents and executors", async () => (await import("./administer/keys.ts")).keys],
    ["channels", "test Slack, email and webhooks, and retry what failed", async () => (await import("./administer/channels.ts")).channels],
    ["signing-keys", "rotate and publish the gate's own keys", async () => (await import("./administer/signing-keys.ts")).signingKeys],
  ],
  "Operate:": [
    ["backup", "copy a live store to a file", async () => (await import("./operate/backup.ts")).backup],
    ["restore", "bring a backup back, frozen", async () => (await import("./operate/backup.ts")).restore],
    ["erase", "erase one subject's data, or all that is past retention", async () => (await import("./operate/erase.ts")).erase],
    ["move", "move the SQLite store to PostgreSQL", async () => (await import("./operate/backup.ts")).move],
  ],
  "Check:": [
    ["policy", "check, explain and apply the policy", async () => (await import("./policy/policy.ts")).policy],
    ["redteam", "attack the policy on a throw-away gate, with canary tools", async () => (await import("./policy/redteam.ts")).redteam],
    ["audit", "export and verify the audit log", async () => (await import("./audit/audit.ts")).audit],
    ["evidence", "export, verify and read a pack of decisions", async () => (await import("./audit/evidence.ts")).evidence],
    ["report", "say whether the queue is real oversight", async () => (await import("./oversight/report.ts")).report],
    ["recalibrate", "propose policy changes from past decisions", async () => (await import("./oversight/recalibrate.ts")).recalibrate],
    ["incident", "mark an action that should not have run", async () => (await import("./oversight/incident.ts")).incident],
    ["drill", "test reviewers with a known-bad proposal", async () => (await import("./oversight/drill.ts")).drill],
  ],
};
