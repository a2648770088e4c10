import { badInput } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import type { ToolRow } from "./tool-table.ts";

/** Agents differ in what they trim from a line, so a header counts behind any blank. */
const HEADER = /^[\s\x85]*\*\*\* *(add file|update file|delete file|move to): ?(.*)$/is;
const MARKER = /^\*\*\* (?:Begin Patch|End Patch|End of File)\s*$/;

/** The row of an `apply_patch` tool that has the patch in this argument. */
export function patching(argument: string): ToolRow {
  return {
    tool: "Patch",
    rename: { [argument]: "patch" },
    derive: (args) => ({ ...args, ...filesIn(String(args.patch)) }),
  };
}

/** The patch of a shell line that does nothing but give one, unexpanded, to `apply_patch`. */
export function patchInLine(line: string): string | undefined {
  const [first = "", ...rest] = line.replace(/\n+$/, "").split("\n");
  const [, , end] = /^apply_patch +<< *(['"])(\w+)\1 *$/.exec(first) ?? [];
  const isWhole = end !== undefined && rest.length > 1 && rest.indexOf(end) === rest.length - 1;
  return isWhole ? rest.slice(0, -1).join("\n") : undefined;
}

/** Every file that a patch adds, changes, moves or deletes. Throws if that is not certain. */
export function filesIn(patch: string): { files: string[]; deletes?: string[] } {
  const files = new Set<string>();
  const deletes = new Set<string>();
  const lines = patch.split("\n");
  for (const [index, line] of lines.entries()) {
    const [, verb, rest = ""] = HEADER.exec(line) ?? [];
    const path = rest.replace(/\r$/, "");
    const isUnclear = verb
      ? !/^\S(?:.*\S)?$/.test(path) || /\p{Cc}/u.test(path)
      : line.startsWith("***") && !MARKER.test(line);
    if (isUnclear) {
      throw badInput(`The patch does not say plainly which file it means by ${quote(line)}.`);
    }
    if (verb) files.add(path);
    // Models rewrite a whole file by deleting it and adding it again.
    const isRewritten = lines[index + 1] === `*** Add File: ${rest}` && line.startsWith("***");
    if (verb?.toLowerCase() === "delete file" && !isRewritten) deletes.add(path);
  }
  if (files.size === 0) throw badInput('The patch names no file, as in "*** Update File: PATH".');
  return { files: [...files], ...(deletes.size > 0 && { deletes: [...deletes] }) };
}
