/** Remembers how to take back one command's changes, so that commands in a batch fail alone. */
export class Journal {
  #undo: (() => void)[] = [];

  set<Key, Item>(map: Map<Key, Item>, key: Key, item: Item): void {
    const before = map.get(key);
    this.#undo.push(() => (before === undefined ? map.delete(key) : map.set(key, before)));
    map.set(key, item);
  }

  push<Item>(list: Item[], item: Item): void {
    this.#undo.push(() => list.pop());
    list.push(item);
  }

  keep(): void {
    this.#undo = [];
  }

  rollBack(): void {
    for (const undo of this.#undo.reverse()) undo();
    this.keep();
  }
}
