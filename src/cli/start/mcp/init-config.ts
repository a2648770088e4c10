import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Command } from "commander";
import { readConfigFile } from "../../../adapters/mcp/config.ts";
import { gateIn, isDisabled } from "../../../adapters/mcp/config-entry.ts";
import { badInput, messageOf } from "../../../fault.ts";
import { replaceFile } from "../../../files/durable.ts";
import { loadPolicy } from "../../../files/load-policy.ts";
import { listedIn, type SeenTool, seenFileOf } from "../../../files/seen-tools.ts";
import { readSource } from "../../../files/source.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { isJsonObject, type Json } from "../../../json/value.ts";
import { childOf } from "../../../policy/field.ts";
import { quoteWord } from "../../../policy/shell/shell-line.ts";
import { withTools } from "../../../tuning/draft/merge.ts";
import { draftServers, draftTools, summaryOf } from "../../../tuning/draft/policy.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { describeDraft } from "../init-draft.ts";
import { adopt, gatewayIn, keptFor, variablesOf } from "./adopt.ts";
import { proxyEntry, type ServerDraft } from "./init.ts";
import { recordAsSeen, toolLists } from "./tool-lists.ts";
import { configOf } from "./upstream.ts";

type Lists = Awaited<ReturnType<typeof toolLists>>;

export interface ReadServers {
  file: string;
  /** Those that the gateway can front, also if they are down now. */
  names: string[];
  lists: Lists;
}

export async function readServers(command: Command, file: string): Promise<ReadServers> {
  const { servers } = configOf(command, file);
  const lists = await toolLists(servers);
  if (lists.some(({ tools }) => tools.length > 0))
    return { file, names: Object.keys(servers), lists };
  throw badInput(`No server of ${file} listed a tool, so nothing was written.`);
}

/** With no `policyFile`, the schemas are written inline. */
export function draftFromServers({ lists }: ReadServers, policyFile?: string): ServerDraft {
  const draft = draftServers(lists, { schemas: policyFile && basename(seenFileOf(policyFile)) });
  for (const warning of draft.warnings) note(`warning: ${warning}`);
  const saveList = () => {
    if (!policyFile) return;
    const file = seenFileOf(policyFile);
    if (existsSync(file)) throw badInput(`${file} exists already. Move it away first.`);
    recordAsSeen(policyFile, toolsOf(lists));
    note(escapeHidden(`Wrote ${file}.`));
  };
  return { ...draft, saveList };
}

/** Drafts the tools that the policy has never had. One whose entry was taken out stays out. */
export async function addNewTools({ lists }: ReadServers, file: string): Promise<void> {
  const policy = await loadPolicy(file);
  const seenFile = seenFileOf(file);
  const [text, seenText] = [readFileSync(file, "utf8"), textIfThere(seenFile)];
  const listed = listedIn(policy.document.schemas);
  const offered = toolsOf(lists);
  const unseen = offered.filter(({ name }) => policy.tools.get(name)?.unseen);
  if (unseen.length > 0) {
    const look = 'They ask until you have looked, with "askfirst policy review --mcp-config FILE".';
    note(`New tools that a pattern fits: ${unseen.map(({ name }) => name).join(", ")}. ${look}`);
  }
  const fresh = offered.filter(({ name }) => !policy.tools.has(name) && !listed.has(name));
  if (fresh.length === 0) return note("No tool needs a new entry.");

  const named = [readSource(file).value].flatMap(
    (value) => childOf(value as Json, "schemas") ?? [],
  );
  const isSeenFile = (list: Json) =>
    typeof list === "string" && resolve(dirname(file), list) === resolve(seenFile);
  const startsList = named.length === 0 && seenText === undefined;
  const inline = !startsList && !named.some(isSeenFile);
  const drafted = lists
    .flatMap((list) => draftTools(list, inline))
    .filter((tool) => fresh.some(({ name }) => name === tool.name));
  try {
    if (!inline) recordAsSeen(file, fresh);
    replaceFile(
      file,
      withTools(text, policy, drafted, startsList ? basename(seenFile) : undefined),
    );
    await loadPolicy(file);
  } catch (error) {
    replaceFile(file, text);
    if (seenText === undefined) rmSync(seenFile, { force: true });
    else replaceFile(seenFile, seenText);
    const advice = "Use --print, and copy them in by hand.";
    throw badInput(`The new entries do not fit into ${file}. ${advice} ${messageOf(error)}`);
  }
  const draft = { ...summaryOf(drafted), text: "" };
  for (const warning of draft.warnings) note(`warning: ${warning}`);
  note(escapeHidden(`Added to ${file}: ${drafted.map(({ name }) => name).join(", ")}.`));
  note(
    `${describeDraft(draft)}\nThey count when the gateway next starts, or after "askfirst policy apply".`,
  );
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

function toolsOf(lists: Lists): SeenTool[] {
  return lists.flatMap(({ tools }): SeenTool[] => tools);
}

function textIfThere(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
