/** The known name that `word` is most likely a slip for. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const plain = (text: string) => text.toLowerCase().replace(/[-_\s]/g, "");
  const written = plain(word);
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor(written.length / 3)));
  for (const name of known) {
    const candidate = plain(name);
    if (Math.abs(candidate.length - written.length) > limit) continue;
    const edits = editsBetween(written, candidate);
    if (edits <= limit) [best, limit] = [name, edits - 1];
  }
  return best;
}

/** What other policy languages call our words. */
const synonyms = new Map(
  Object.entries({
    block: "deny reject forbid",
    allow: "permit",
    max: "maximum lte",
    min: "minimum gte",
    above: "gt",
    below: "lt",
    equals: "eq is",
    has: "contains",
    matches: "regex pattern",
    if: "when",
    number: "integer int float",
    boolean: "bool",
    list: "array",
  }).flatMap(([ours, theirs]) => theirs.split(" ").map((word) => [word, ours])),
);

/** A fix that names the nearest known word, or else lists them. */
export function suggest(word: string, known: Iterable<string>, ifNone = "Remove it."): string {
  const names = [...known];
  const near = names.find((name) => name === synonyms.get(word)) ?? nearest(word, names);
  if (near !== undefined) return `Did you mean "${near}"?`;
  if (names.length === 0) return ifNone;
  return `Use one of: ${names.slice(0, 24).join(", ")}${names.length > 24 ? ", …" : "."}`;
}

/** Insertions, deletions, replacements and swaps of neighbours. */
function editsBetween(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number) => (i && j ? (rows[i - 1]?.[j - 1] ?? 0) : i + j);
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const replace = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swap = swapped ? at(i - 2, j - 2) + 1 : replace;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, replace, swap));
    }
  }
  return at(a.length, b.length);
}
