import { escapeHidden } from "../json/quote.ts";

/** A result, for stdout. The caller has already made any untrusted text visible. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Prints any number of lines, no faster than they are read. */
export async function printStream(lines: AsyncIterable<string>): Promise<void> {
  for await (const line of lines) {
    // The callback also runs if the reader has left, which a wait for `drain` would miss.
    const text = `${line}\n`;
    if (await new Promise((written) => process.stdout.write(text, written))) return;
  }
}

/** Anything that is not the result, for stderr. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Parses to the same value as plain JSON would, but is also safe to read in a terminal. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).split("\n").map(escapeHidden).join("\n"));
}

/** Prints `items` as JSON, or as a table with one row each. */
export function printList<Item>(
  items: readonly Item[],
  json: boolean | undefined,
  whenEmpty: string,
  cells: (item: Item) => Record<string, string>,
): void {
  const records = items.map(cells);
  const [first] = records;
  if (json) printJson(items);
  else if (first) print(table(Object.keys(first), records.map(Object.values)));
  else note(whenEmpty);
}

function table(headings: string[], body: string[][]): string {
  const rows = [
    headings.map((text) => text.toUpperCase()),
    ...body.map((row) => row.map(escapeHidden)),
  ];
  const widths = headings.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const line = (row: string[]) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
