import type { Search } from "../lookup.ts";
import type { Program } from "./programs/program.ts";

/** One word as a program gets it. */
export interface Word {
  /** Undefined if it is known only once the line runs. */
  text: string | undefined;
  /** It came from a glob or starts with `~`, so it depends on where the line runs. */
  from?: "glob" | "home" | undefined;
  /** It is unknown, and the shell may split it into any number of words. */
  splits?: boolean | undefined;
  /** It stands for the names of the files that this finds. */
  found?: Search | undefined;
}

/** One start of a program. */
export interface Invocation {
  words: readonly Word[];
  /** Its row in the table of programs, and how many words name it. */
  program?: Program | undefined;
  nameLength: number;
  /** Words that the table does not know as ordinary for this program. */
  unusual: string[];
  /** Scripts, targets and the like that its set does not take, and an entry such as `make *` does. */
  tasks: string[];
  /** Flags that make it write a file, which is otherwise not its job. */
  writingFlags: string[];
  /** What it starts in turn, each with its position among the words. */
  inner: { invocation: Invocation; at: number }[];
  /** Only a built-in set takes it: it sets a variable, or runs a tool from the project's folder. */
  adjusted: boolean;
}

/**
 * What a line does with a file. `lists` sees its name and size, and `removes` takes a folder's
 * contents too. `mentions` is a word that may be a path, for a use that is not known.
 */
export type Use = "lists" | "reads" | "runs" | "writes" | "removes" | "mentions";

export interface Access {
  use: Use;
  /** Undefined if the name is known only once the line runs. */
  written: string | undefined;
  /** Empty if it could not be resolved. */
  real: readonly string[];
}

export const doubts = [
  "syntax",
  "too_long",
  "expansion",
  "construct",
  "variable",
  "pattern",
  "folder",
] as const;

export type Doubt = (typeof doubts)[number];

/** What a shell would do with a command line. */
export interface ShellLine {
  /** Every simple command, also those in pipelines, subshells and substitutions. */
  invocations: Invocation[];
  /** The same as text that can be read alone. */
  parts: string[];
  accesses: Access[];
  /** A redirection writes a file. */
  redirects: boolean;
  /** It is one simple command and nothing else. */
  simple: boolean;
  /** Why some of what it does cannot be known before it runs. */
  doubt?: Doubt | undefined;
}

export function quoteWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function everyInvocation(invocations: readonly Invocation[]): Invocation[] {
  return invocations.flatMap((each) => [
    each,
    ...everyInvocation(each.inner.map(({ invocation }) => invocation)),
  ]);
}
