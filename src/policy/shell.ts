/** A word after quote removal, or null if the shell would expand it (a glob, `~` or braces). */
export type Word = string | null;

export interface CommandPattern {
  words: readonly string[];
  /** The entry ended in `*`, so any further words may follow. */
  open: boolean;
}

const longestCommand = 100_000;

/** Blanks, then a single-quoted, double-quoted, escaped or bare piece of a word. */
const token = /([ \t]+)|'([^']*)'|"((?:[^"\\$`!]|\\.)*)"|\\(.)|([^\s'"\\$`;&|<>()!]+)/y;

/**
 * The words of one simple POSIX command. Undefined for anything more: an operator, redirection,
 * substitution, variable, variable prefix, comment, newline or open quote.
 */
export function readCommand(text: string): Word[] | undefined {
  if (text.length > longestCommand || /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(text)) {
    return undefined;
  }
  if (/^[ \t]*\w+(?:\[|\+?=)/.test(text)) return undefined;
  const words: Word[] = [];
  let word: Word | undefined;
  token.lastIndex = 0;
  while (token.lastIndex < text.length) {
    const match = token.exec(text);
    if (!match) return undefined;
    const [, blank, single, double, escaped, bare] = match;
    if (blank !== undefined) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (word === undefined && bare?.startsWith("#")) {
      return undefined;
    } else if (word === null || (bare !== undefined && /[*?[{]|^~|[=:]~/.test(bare))) {
      word = null;
    } else {
      word = (word ?? "") + (single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? bare);
    }
  }
  if (word !== undefined) words.push(word);
  return words.length > 0 ? words : undefined;
}

/** An entry of `commands`: literal words, and perhaps a last `*` that stands alone. */
export function readCommandPattern(entry: string): CommandPattern | undefined {
  const open = /[ \t]\*$/.test(entry);
  const words = readCommand(open ? entry.slice(0, -1) : entry);
  return words?.every((word) => word !== null) ? { words, open } : undefined;
}

/** Undefined if the answer depends on how the shell expands a word. */
export function commandMatches(
  pattern: CommandPattern,
  words: readonly Word[],
): boolean | undefined {
  for (const [index, expected] of pattern.words.entries()) {
    if (words[index] === null) return undefined;
    if (words[index] !== expected) return false;
  }
  const rest = words.slice(pattern.words.length);
  if (pattern.open || rest.length === 0) return true;
  // A glob can expand to nothing.
  return rest.every((word) => word === null) ? undefined : false;
}
