import type { PageInput } from "../actions/inputs.ts";
import type { List, Page } from "./api.ts";

/** A list over its pages: with a query it gives one page, and without one it reads them all. */
export function listOver<Item, Query extends PageInput>(
  read: (query: Query | PageInput) => Promise<Page<Item>>,
): List<Item, Query> {
  function list(): Promise<Item[]>;
  function list(query: Query): Promise<Page<Item>>;
  async function list(query?: Query): Promise<Item[] | Page<Item>> {
    if (query !== undefined) return read(query);
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await read({ cursor });
      items.push(...page.items);
      cursor = page.next ?? undefined;
    } while (cursor !== undefined);
    return items;
  }
  return list;
}
