import { AskfirstError } from "../fault.ts";
import type { Json } from "../json/value.ts";
import { Entry } from "../policy/read/entry.ts";
import { PolicyError, type Problem, placeOf } from "../policy/read/problem.ts";
import { readSource, type Source } from "./source.ts";

/** Reads a team's cases. Throws `invalid_policy`, with the line and column of every mistake. */
export function readCaseFile<Result>(
  file: string,
  read: (root: Entry, source: Source) => Result,
): Result {
  let problems: readonly Problem[];
  try {
    const source = readSource(file);
    const root = new Entry(source.value as Json);
    const result = read(root, source);
    if (root.problems.length === 0) return result;
    problems = root.problems.map((each) => ({ ...each, ...source.locate(each.path, each.atKey) }));
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    problems = error.problems;
  }
  const lines = problems.map((each) => `  ${placeOf(each)}: ${each.message} ${each.fix}`);
  throw new AskfirstError("invalid_policy", ["The cases cannot be read:", ...lines].join("\n"));
}

/** YAML reads a name such as 17 as a number. */
export function nameIn(entry: Entry): string | undefined {
  return typeof entry.value === "number" ? String(entry.value) : entry.text();
}

/** What the user said: one message, or a list of them. */
export function messagesIn(entry: Entry): string[] | undefined {
  return entry.given ? entry.items().flatMap((item) => nameIn(item) ?? []) : undefined;
}
