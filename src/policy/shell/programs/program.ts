import type { Search } from "../../lookup.ts";
import type { Invocation, Use, Word } from "../shell-line.ts";

/** The built-in sets, which a policy names as `$look` and so on. */
export const sets = ["look", "edit", "git-read", "git-commit", "develop"] as const;

export type SetName = (typeof sets)[number];

/**
 * One row of the table of programs. Lists are separated by blanks. Only the flags that a row names
 * are ordinary, so leave out any that starts another program, deletes, or changes what is read in a
 * way that `operands` does not follow. Never list a flag as taking a value unless it always does:
 * the next word would then go unjudged.
 */
export interface Program {
  /** How it is called. A name may have several words, such as `git status`. */
  names: readonly string[];
  set?: SetName;
  /** Whose package runners may start it. */
  language?: "js" | "python";
  /**
   * How it takes flags, if not as GNU's programs do. `leading`: only before the first operand.
   * `unbundled`: `-abc` is one flag. `forwarding`: also after `--`. `none`: `operands` gets every word.
   */
  style?: "leading" | "unbundled" | "forwarding" | "none";
  /** Flags with no value, or with one only after `=`. */
  flags?: string;
  /** Further whole words that are such flags, such as `-20`. */
  alsoFlags?: RegExp;
  /** Short flags whose value, if there is one, is in the same word. */
  attached?: string;
  /** Flags whose value is text. */
  values?: string;
  /** Flags whose value is a file that it reads, writes, or loads as code or settings. */
  reads?: string;
  writes?: string;
  runs?: string;
  /** Flags whose value is the folder in which it works. */
  folder?: string;
  /** It may write anywhere in its working folder, as a build or a commit does. */
  changesFolder?: boolean;
  /** What its operands are. Without this it takes none. */
  operands?: Use | "text" | ((run: Run) => void);
  /** It only starts another program. If this holds of that one, it need not be listed itself. */
  passes?: (inner: Invocation) => boolean;
}

/** One start of a program: what it was given, and the ways to say what it does with that. */
export interface Run {
  /** Every word after its name. */
  words: readonly Word[];
  operands: readonly Word[];
  flags: readonly { name: string; value?: Word | undefined }[];
  /** Its input is the names of these files. */
  input: Search | undefined;
  has(flags: string): boolean;
  valuesOf(flags: string): Word[];
  use(use: Use, words: readonly Word[]): void;
  /** These may be paths. */
  mention(words: readonly Word[]): void;
  /** It prints from the files that this finds. */
  search(search: Search): void;
  /** It prints the names of the files that this finds. */
  prints(search: Search): void;
  /** It prints some of the lines of its input, unchanged. */
  passesOn(): void;
  /** The search with its roots as seen from where the line starts. */
  located(search: Search): Search;
  /** These words are not ordinary for it. */
  unusual(words: readonly Word[]): void;
  /** These name scripts, targets or the like. Its set takes only the usual ones. */
  tasks(words: readonly Word[], usual: RegExp): void;
  writesBy(flag: string): void;
  enter(folder: Word): void;
  /** It sets a variable, given as `NAME=VALUE`. */
  set(setting: Word): void;
  start(words: readonly Word[]): void;
}

/** Such as the `-20` of `head -20`. */
export const COUNT = /^-\d+$/;

/** The texts of the words, or undefined if one is not known. */
export function textsOf(words: readonly Word[]): string[] | undefined {
  const texts = words.flatMap(({ text }) => text ?? []);
  return texts.length === words.length ? texts : undefined;
}

/** The values of these flags are ordinary only as text of this form. */
export function onlyValues(run: Run, flags: string, form: RegExp): void {
  run.unusual(run.valuesOf(flags).filter(({ text }) => !form.test(text ?? "\0")));
}

/** For a program whose operands name what it is to do. */
export function tasks(usual: RegExp): (run: Run) => void {
  return (run) => run.tasks(run.operands, usual);
}

/** For a program whose every operand must be text of this form. */
export function only(form: RegExp): (run: Run) => void {
  return (run) => run.unusual(run.operands.filter(({ text }) => !form.test(text ?? "\0")));
}
