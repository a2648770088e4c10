import type { ActionRecord } from "../actions/record.ts";
import { bodyOf, type Collection } from "../store/collection.ts";

/** A full batch of smaller ones is still quick. */
const LARGE = 16 * 1024;
const MOST_REMEMBERED = 20_000;

/** The large actions that this process has met. A command of a few bytes may have to move all of one. */
export class ActionSizes {
  readonly #sizes = new Map<string, number>();

  /** Zero if it is small, or has not been met. */
  of(id: string | undefined): number {
    return id === undefined ? 0 : (this.#sizes.get(id) ?? 0);
  }

  /** Returns how much of each large action a committed batch read and wrote. */
  learn(actions: Collection<ActionRecord>): Map<string, number> {
    const moved = new Map<string, number>();
    const meet = ({ id }: ActionRecord, size: number) => {
      this.#sizes.delete(id);
      if (size < LARGE) return;
      this.#sizes.set(id, size);
      moved.set(id, (moved.get(id) ?? 0) + size);
    };
    for (const { item, characters } of actions.read()) meet(item, characters);
    for (const version of actions.changes()) meet(version.item, bodyOf(version).length);
    for (const oldest of this.#sizes.keys()) {
      if (this.#sizes.size <= MOST_REMEMBERED) break;
      this.#sizes.delete(oldest);
    }
    return moved;
  }
}
