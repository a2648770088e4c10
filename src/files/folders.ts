import { type Dirent, opendirSync } from "node:fs";

export class TooManyEntries extends Error {}

/** Lists folders, up to a number of entries in all. */
export class Folders {
  #left: number;

  constructor(most: number) {
    this.#left = most;
  }

  /** A folder that cannot be listed has none, for the program that is being judged too. */
  entries(folder: string): Dirent[] {
    const entries: Dirent[] = [];
    // Opening one costs about as much as reading five entries.
    this.spend(5);
    try {
      const open = opendirSync(folder, { bufferSize: 256 });
      try {
        for (let entry = open.readSync(); entry; entry = open.readSync()) {
          if (entries.push(entry) > this.#left) break;
        }
      } finally {
        open.closeSync();
      }
    } catch {
      return [];
    }
    this.spend(entries.length);
    return entries;
  }

  spend(entries: number): void {
    this.#left -= entries;
    if (this.#left < 0) throw new TooManyEntries();
  }
}
