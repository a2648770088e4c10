import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { readConfigFile } from "../../../adapters/mcp/config.ts";
import { gateIn, isDisabled } from "../../../adapters/mcp/config-entry.ts";
import { badInput } from "../../../fault.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { isJsonObject } from "../../../json/value.ts";
import { quoteWord } from "../../../policy/shell/shell-line.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { adopt, gatewayIn, keptFor, variablesOf } from "./adopt.ts";
import { proxyEntry } from "./init.ts";
import { type ToolList, toolLists } from "./tool-lists.ts";
import { configOf } from "./upstream.ts";

export interface ReadServers {
  file: string;
  /** Those that the gateway can front, also if they are down now. */
  names: string[];
  lists: ToolList[];
}

export async function readServers(command: Command, file: string): Promise<ReadServers> {
  const { servers } = configOf(command, file);
  const lists = await toolLists(servers);
  if (lists.some(({ tools }) => tools.length > 0))
    return { file, names: Object.keys(servers), lists };
  throw badInput(`No server of ${file} listed a tool, so nothing was written.`);
}

/** Prints the settings that put the gateway in front or, with `write`, makes the change. */
export function putInFront(command: Command, { file, names }: ReadServers, write: boolean): void {
  const settings = readConfigFile(file);
  const { place, entries } = settings;
  const kept = keptFor(file);
  const config = write ? kept.servers : resolve(file);
  // The name follows the file and not its servers, so adding one strands no approval.
  const name = `gateway-${createHash("sha256").update(resolve(file)).digest("hex").slice(0, 8)}`;
  const entry = proxyEntry(command, name, [
    ...(write ? ["--protect", resolve(file), "--protect", kept.folder] : []),
    "--config",
    config,
  ]);
  const gateway = gatewayIn(settings)?.name;
  const others = Object.entries(entries)
    .filter(
      ([key, each]) =>
        isJsonObject(each) && !isDisabled(each) && !gateIn(each) && !names.includes(key),
    )
    .map(([key]) => key);
  if (write) {
    const moved = adopt(file, names, entry);
    const done = `The gateway now stands in ${file} for the servers in ${kept.servers}. Restart the client.`;
    note(`\n${escapeHidden(moved ? done : `${file} has the gateway in front already.`)}`);
    if (existsSync(kept.backup)) {
      note(escapeHidden(`The backup is ${kept.backup}. To undo:`));
      note(escapeHidden(`  askfirst init --mcp-config ${quoteWord(resolve(file))} --restore`));
    }
  } else if (gateway === undefined) {
    const env = variablesOf(entries);
    const askfirst = Object.keys(env).length > 0 ? { ...entry, env } : entry;
    note("\nThen put this in your MCP client's settings, in place of those servers:");
    note(`{ "${place.at(-1)}": {\n  "askfirst": ${escapeHidden(JSON.stringify(askfirst))}\n} }`);
    note(
      escapeHidden(`It reads them from ${file}. If that is the client's own file, add --write.`),
    );
  } else if (names.some((each) => Object.hasOwn(entries, each))) {
    note(
      escapeHidden(`\nwarning: ${file} has servers beside the gateway. Add --write to move them.`),
    );
  }
  if (others.length > 0) {
    note(
      escapeHidden(`warning: The client still reaches these with no gate: ${others.join(", ")}.`),
    );
  }
  if (command.optsWithGlobals<Globals>().database) {
    note("Add the database URL that you gave here to the gateway's entry.");
  }
}
