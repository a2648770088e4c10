/**
 * A question about files. The policy does no I/O, so the side that has the files answers each one
 * beforehand, and the answers travel with the call. An empty answer means that it could not.
 *
 * | `kind` | `written` | The answer |
 * | --- | --- | --- |
 * | none | A path | Every real path that it may mean |
 * | `glob` | A `Glob` as JSON | The words that the shell makes of it |
 * | `search` | A `Search` as JSON | Its real roots, then the secret files that it would print from |
 */
export interface Lookup {
  written: string;
  kind?: "glob" | "search" | undefined;
}

export interface Resolved extends Lookup {
  real: string[];
}

/** Undefined if nobody looked. */
export type LookUp = (lookup: Lookup) => readonly string[] | undefined;

export interface Glob {
  folder: string;
  pattern: string;
}

/** Which files a program that looks through folders opens. */
export interface Search {
  roots: readonly string[];
  /** It opens only files whose name fits one of these. */
  only?: readonly string[] | undefined;
  /** Names of files that it leaves out. */
  skipFiles?: readonly string[] | undefined;
  /** Names of folders that it leaves out. */
  skipFolders?: readonly string[] | undefined;
  /** Globs as ripgrep takes them: the last that fits wins, even over an ignore file. */
  globs?: readonly string[] | undefined;
  skipsHidden?: boolean | undefined;
  obeysIgnoreFiles?: boolean | undefined;
  /** It opens only the files that git tracks. */
  tracked?: boolean | undefined;
  /** Which symbolic links it follows, besides a root. */
  follows?: "files" | "all" | undefined;
  /** How many levels it goes down. */
  depth?: number | undefined;
  /** The names pass through a program that splits them at blanks and quotes. */
  splitsNames?: boolean | undefined;
}

/** No path holds a NUL, so no path can stand for a lookup of another kind. */
export function keyOf({ kind, written }: Lookup): string {
  return kind || written.includes("\0") ? `${kind ?? ""}\0${written}` : written;
}

export function isSearchKey(key: string): boolean {
  return key.startsWith("search\0");
}

export function byLookup(resolved: readonly Resolved[] | undefined): Map<string, string[]> {
  return new Map(resolved?.map((each) => [keyOf(each), each.real]));
}
