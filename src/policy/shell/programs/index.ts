import type { Word } from "../shell-line.ts";
import { compiled } from "./compiled.ts";
import { filters } from "./filters.ts";
import { find } from "./find.ts";
import { git } from "./git.ts";
import { javascript } from "./javascript.ts";
import type { Program } from "./program.ts";
import { python } from "./python.ts";
import { searches } from "./searches.ts";
import { system } from "./system.ts";
import { wrappers } from "./wrappers.ts";

/** The table of programs. To teach the gate another, add a row to the file where it belongs. */
export const programs: readonly Program[] = [
  ...system,
  ...filters,
  ...searches,
  find,
  ...git,
  ...javascript,
  ...python,
  ...compiled,
  ...wrappers,
];

const LONGEST_NAME = 3;

const keyOf = (words: readonly (string | undefined)[]) => words.join("\0");

const byName = new Map(
  programs.flatMap((program) => program.names.map((name) => [keyOf(name.split(" ")), program])),
);

/** The row with the longest name that the words start with. */
export function findProgram(
  words: readonly Word[],
): { program: Program; nameLength: number } | undefined {
  const texts = words.slice(0, LONGEST_NAME).map(({ text }) => text);
  for (let nameLength = texts.length; nameLength > 0; nameLength--) {
    const program = byName.get(keyOf(texts.slice(0, nameLength)));
    if (program) return { program, nameLength };
  }
  return undefined;
}

/** Whether the word after this program's name says what it does, as with `git push`. */
export function hasSubcommands(name: Word | undefined): boolean {
  return programs.some(({ names }) => names.some((each) => each.startsWith(`${name?.text} `)));
}
