import type { Command } from "commander";

/** Gives a command, which already has its name and summary, its options and its action. */
export type Define = (command: Command) => void;

type Entry = [name: string, summary: string, load: () => Promise<Define>];

/** Every command, under its heading in the help. Only the one that runs is loaded. */
// biome-ignore format: a table
export const commands: Record<string, Entry[]> = {
  "Start:": [
    ["demo", "watch a scripted agent meet a real gate", async () => (await import("./demo.ts")).demo],
    ["init", "write a first policy and add the first person", async () => (await import("./init.ts")).init],
    ["serve", "run the gate's HTTP server", async () => (await import("./serve.ts")).serve],
    ["mcp", "put the gate in front of an MCP server", async () => (await import("./mcp.ts")).mcp],
    ["hook", "put the gate in front of Claude Code", async () => (await import("./hook.ts")).hook],
  ],
  "Decide:": [
    ["pending", "list what waits for a decision", async () => (await import("./actions.ts")).pending],
    ["show", "show all of one action", async () => (await import("./actions.ts")).show],
    ["approve", "approve an action", async () => (await import("./votes.ts")).approve],
    ["reject", "reject an action, and others like it", async () => (await import("./votes.ts")).reject],
    ["edit", "change an action's arguments", async () => (await import("./votes.ts")).edit],
    ["request-changes", "send an action back to its agent", async () => (await import("./votes.ts")).requestChanges],
    ["done", "mark a suggestion as done by hand", async () => (await import("./votes.ts")).done],
    ["cancel", "withdraw an action that has not run", async () => (await import("./actions.ts")).cancel],
    ["resolve", "say what came of an unknown run", async () => (await import("./actions.ts")).resolve],
    ["reveal", "show an action's secrets; audited", async () => (await import("./actions.ts")).reveal],
    ["appeals", "file and answer appeals of automated decisions", async () => (await import("./appeals.ts")).appeals],
  ],
  "Stop:": [
    ["holds", "list and lift the holds that refusals leave", async () => (await import("./holds.ts")).holds],
    ["stop", "stop an action, and the rest of its run", async () => (await import("./freezes.ts")).stop],
    ["freeze", "stop a run, an agent or the tenant", async () => (await import("./freezes.ts")).freeze],
    ["unfreeze", "end a freeze", async () => (await import("./freezes.ts")).unfreeze],
    ["freezes", "list the freezes", async () => (await import("./freezes.ts")).freezes],
  ],
  "Administer:": [
    ["people", "manage reviewers and their tokens", async () => (await import("./people.ts")).people],
    ["keys", "manage the keys of agents and executors", async () => (await import("./keys.ts")).keys],
    ["channels", "test Slack, email and webhooks, and retry what failed", async () => (await import("./channels.ts")).channels],
    ["signing-keys", "rotate and publish the gate's own keys", async () => (await import("./signing-keys.ts")).signingKeys],
  ],
  "Operate:": [
    ["backup", "copy a live store to a file", async () => (await import("./backup.ts")).backup],
    ["restore", "bring a backup back, frozen", async () => (await import("./backup.ts")).restore],
    ["erase", "erase one subject's data, or all that is past retention", async () => (await import("./erase.ts")).erase],
    ["move", "move the SQLite store to PostgreSQL", async () => (await import("./backup.ts")).move],
  ],
  "Check:": [
    ["policy", "check, explain and apply the policy", async () => (await import("./policy.ts")).policy],
    ["redteam", "attack the policy on a throw-away gate, with canary tools", async () => (await import("./redteam.ts")).redteam],
    ["audit", "export and verify the audit log", async () => (await import("./audit.ts")).audit],
    ["evidence", "export, verify and read a pack of decisions", async () => (await import("./evidence.ts")).evidence],
    ["report", "say whether the queue is real oversight", async () => (await import("./report.ts")).report],
    ["recalibrate", "propose policy changes from past decisions", async () => (await import("./recalibrate.ts")).recalibrate],
    ["incident", "mark an action that should not have run", async () => (await import("./incident.ts")).incident],
    ["drill", "test reviewers with a known-bad proposal", async () => (await import("./drill.ts")).drill],
  ],
};
