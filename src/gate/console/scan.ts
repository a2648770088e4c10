import { setImmediate as nextTurn } from "node:timers/promises";
import type { Page } from "../../operations/api.ts";
import type { Page as Stretch } from "../../store/page.ts";

const PAGE = 50;
const MOST_READ = 5000;

/**
 * Fills one page with what `keep` makes of the rows. It never reads or holds the process for long,
 * so a page may be short, or empty, and still have a `next`.
 */
export async function scan<Read extends { place: readonly number[] }, Item>(
  cursor: string | undefined,
  read: (after: readonly number[], limit: number) => Promise<Stretch<Read>>,
  keep: (row: Read) => Promise<Item | undefined> | Item | undefined,
): Promise<Page<Item>> {
  const items: Item[] = [];
  let after: readonly number[] = cursor?.split("-").map(Number) ?? [];
  for (let count = 0; count < MOST_READ; await nextTurn()) {
    const { rows, more } = await read(after, PAGE + 1);
    for (const row of rows) {
      if (items.length === PAGE) return { items, next: after.join("-") };
      const item = await keep(row);
      if (item !== undefined) items.push(item);
      after = row.place;
    }
    if (!more) return { items, next: null };
    // A page that its bytes cut short cost as much as a full one.
    count += PAGE + 1;
  }
  return { items, next: after.join("-") };
}

/** A test for whether some text has every word of the query, whatever its case and accents. */
export function matcher(query: string): (...texts: (string | null | undefined)[]) => boolean {
  const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = fold(query)
    .replace(/\p{Sc}(?=\d)/gu, "$& ")
    .split(/\s+/)
    .filter(Boolean);
  return (...texts) => {
    if (words.length === 0) return true;
    const text = fold(texts.join("\n"));
    return words.every((word) => text.includes(word));
  };
}
