// A hook starts this program for every tool call, so it imports next to nothing.
import { readFileSync } from "node:fs";
import { Command, CommanderError, Option } from "commander";
import { AskfirstError, faultStatus, messageOf } from "../fault.ts";
import { escapeHidden } from "../json/quote.ts";
import { commands } from "./commands.ts";

/** What every command can read through `optsWithGlobals`. */
export interface Globals {
  policy: string;
  data: string;
  database?: string;
}

/** Runs one command line, and leaves its result in `process.exitCode`. */
export async function run(args: readonly string[]): Promise<void> {
  try {
    const words = args[0] === "help" ? [...args.slice(1), "--help"] : args;
    await program().parseAsync(words, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    process.stderr.write(`${describe(error)}\n`);
    process.exitCode = isBadInput(error) ? 2 : 1;
  }
}

function program(): Command {
  const root = new Command("askfirst")
    .description("A gate between AI agents and their tools: allow, ask a person, or block.")
    .addOption(setting("--policy <file>", "the policy file", "ASKFIRST_POLICY", "askfirst.yaml"))
    .addOption(
      setting("--data <folder>", "the store and signing keys", "ASKFIRST_DATA", ".askfirst"),
    )
    .addOption(setting("--database <url>", "a PostgreSQL store", "ASKFIRST_DATABASE_URL"))
    .version(version())
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(usageError(text)) })
    .exitOverride();
  for (const [heading, entries] of Object.entries(commands)) {
    for (const [name, summary, load] of entries) {
      const command = root.command(name).description(summary).helpGroup(heading);
      root.hook("preSubcommand", async (_root, chosen) => {
        if (chosen === command) (await load())(command);
      });
    }
  }
  return root;
}

/** A variable that is set but empty, as container files often leave one, counts as unset. */
function setting(flags: string, description: string, variable: string, fallback?: string): Option {
  const option = new Option(flags, description).env(variable);
  if (fallback !== undefined) option.default(fallback);
  return option.argParser((value) => {
    if (value !== "") return value;
    if (process.env[variable] === "") return fallback ?? "";
    throw new AskfirstError("invalid_request", `${option.long} must not be empty.`);
  });
}

function version(): string {
  return JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;
}

function usageError(text: string): string {
  const line = text
    .trim()
    .replace(/^error: /, "")
    .replace("\n(Did you", " (Did you");
  return `askfirst: ${escapeHidden(line)}\n`;
}

/** One line, except that a policy gets a line for each of its mistakes. */
function describe(error: unknown): string {
  const isPolicy = error instanceof AskfirstError && error.code === "invalid_policy";
  const lines = isPolicy ? error.message.split("\n") : [messageOf(error)];
  return `askfirst: ${lines.map(escapeHidden).join("\n")}`;
}

function isBadInput(error: unknown): boolean {
  return (
    error instanceof AskfirstError && [400, 401, 404, 413, 422].includes(faultStatus[error.code])
  );
}
