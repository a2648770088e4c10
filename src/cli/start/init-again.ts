import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { badInput, messageOf } from "../../fault.ts";
import { replaceFile } from "../../files/durable.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { listedIn, readSeen, type SeenTool, seenFileOf } from "../../files/seen-tools.ts";
import { readSource } from "../../files/source.ts";
import { escapeHidden } from "../../json/quote.ts";
import type { Json } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import { withTools } from "../../tuning/draft/merge.ts";
import { draftTools, summaryOf } from "../../tuning/draft/policy.ts";
import { note } from "../output.ts";
import { describeDraft } from "./init-draft.ts";
import { recordAsSeen, type ToolList } from "./mcp/tool-lists.ts";

/**
 * Drafts the tools that the policy has never had. One whose entry was taken out stays out.
 * `from` is the user's own list. The policy may name it, so it does not show what was drafted before.
 */
export async function addNewTools(
  lists: readonly ToolList[],
  file: string,
  from?: string,
): Promise<void> {
  const policy = await loadPolicy(file);
  const seenFile = seenFileOf(file);
  const [text, seenText] = [readFileSync(file, "utf8"), textIfThere(seenFile)];
  const named = [childOf(readSource(file).value as Json, "schemas") ?? []].flat();
  const names = (list: string) =>
    named.some(
      (each) => typeof each === "string" && resolve(dirname(file), each) === resolve(list),
    );
  const namesFrom = from !== undefined && names(from);
  const isFromSeen = from !== undefined && resolve(from) === resolve(seenFile);
  const known = new Set([
    ...(isFromSeen ? [] : readSeen(file).keys()),
    ...(namesFrom ? [] : listedIn(policy.document.schemas).keys()),
  ]);
  const offered = lists.flatMap(({ tools }): SeenTool[] => tools);
  const unseen = offered.filter(({ name }) => policy.tools.get(name)?.unseen);
  if (unseen.length > 0) {
    const look = 'They ask until you have looked, with "askfirst policy review".';
    const which = unseen.map(({ name }) => name).join(", ");
    note(escapeHidden(`New tools that a pattern fits: ${which}. ${look}`));
  }
  const fresh = offered.filter(({ name }) => !policy.tools.has(name) && !known.has(name));
  if (fresh.length === 0) return note("No tool needs a new entry.");

  const startsList = from === undefined && named.length === 0 && seenText === undefined;
  const inline = !startsList && !namesFrom && !names(seenFile);
  const drafted = lists
    .flatMap((list) => draftTools(list, inline))
    .filter((tool) => fresh.some(({ name }) => name === tool.name));
  try {
    if (!isFromSeen) recordAsSeen(file, fresh);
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
    `${describeDraft(draft)}\nThey count when the gate next starts, or after "askfirst policy apply".`,
  );
}

function textIfThere(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
