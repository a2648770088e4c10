import { Option } from "commander";
import type { Action } from "../../actions/action.ts";
import { applyOptions, check } from "../../actions/inputs.ts";
import { escapeHidden } from "../../json/quote.ts";
import { note } from "../output.ts";

export function overrideOption(): Option {
  const help = "apply it without the approval that it needs; logged, and needs the store itself";
  return new Option("--override <why>", help).argParser(
    (override) => check(applyOptions, { override }).override,
  );
}

/** Says that a change waits, for whom, and how they decide it. */
export function noteWaiting({ id, summary, quorum, approvers, url }: Action): void {
  const people = quorum === 1 ? "1 person" : `${quorum} people`;
  const lines = [
    `Not applied yet: ${summary}.`,
    `It waits for ${people} with the role ${approvers.join(" or ")}, other than its author.`,
    `They decide it ${url ? `at ${url}, or ` : ""}with "askfirst approve ${id}".`,
  ];
  for (const line of lines) note(escapeHidden(line));
}
