import type { Command } from "commander";

/** Gives a command, which already has its name and summary, its options and its action. */
export type Define = (command: Command) => void;

type Entry = [name: string, summary: string, load: () => Promise<Define>];

/** Every command, under its heading in the help. Only the one that runs is loaded. */
// biome-ignore format: a table
export const commands: Record<string, Entry[]> = {
  "Check:": [
    ["policy", "check, explain and apply the policy", async () => (await import("./policy.ts")).policy],
  ],
};
