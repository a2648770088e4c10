import { visible } from "../messages/visible.ts";

/** A label with its text, or with several lines of it. A row without text is left out. */
export type Row = [label: string, text: string | readonly string[] | undefined];

const LABEL_WIDTH = 11;

/**
 * A heading and its rows. Both may hold a model's text, so every line that continues a row starts
 * with a bar, and lines are broken here: a terminal would let padding put a forged row at the margin.
 */
export function card(heading: string, rows: readonly Row[]): string {
  const shown = rows.filter(([, text]) => text !== undefined);
  const longest = shown.reduce((most, [label]) => Math.max(most, label.length), LABEL_WIDTH);
  const width = Math.min(longest, 2 * LABEL_WIDTH);
  const body = shown.flatMap(([label, text = ""]) => row(label, [text].flat(), width));
  return [...hanging("", "  │ ", [heading]), ...body].join("\n");
}

function row(label: string, lines: string[], width: number): string[] {
  const bar = `${" ".repeat(width + 2)}│ `;
  if (label.length <= width && /^[ -~]*$/.test(label)) {
    return hanging(`  ${label.padEnd(width)}  `, bar, lines);
  }
  return [...hanging("  ", "  │ ", [label]), ...hanging(bar, bar, lines)];
}

/** One piece of text that starts with `first`, and with `rest` on each further line. */
export function hanging(first: string, rest: string, lines: readonly string[]): string[] {
  const columns = process.stdout.columns || process.stderr.columns || Infinity;
  const room = Math.max(columns - Math.max(first.length, rest.length), 8);
  return lines
    .flatMap((line) => wrap(visible(line), room))
    .map((line, at) => `${at === 0 ? first : rest}${line}`);
}

function wrap(text: string, room: number): string[] {
  if (room === Infinity) return [text];
  const lines: string[] = [];
  let line = "";
  let used = 0;
  const add = (piece: string, cells: number) => {
    if (used + cells > room) {
      lines.push(line);
      [line, used] = ["", 0];
    }
    line += piece;
    used += cells;
  };
  for (const word of text.split(/(?<= )/)) {
    const cells = cellsOf(word);
    if (cells <= room) add(word, cells);
    else for (const char of word) add(char, cellsOf(char));
  }
  return [...lines, line];
}

/** Counts two cells for whatever may be wide: breaking early is harmless, and late is not. */
export function cellsOf(text: string): number {
  let cells = 0;
  for (const char of text) cells += char < "\u1100" ? 1 : 2;
  return cells;
}
