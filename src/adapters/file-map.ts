import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";

/** The little that one process leaves for a later one: ids and digests, never a call. A `Map` will do. */
export interface FileMap<Value> {
  get(name: string): Value | undefined;
  set(name: string, value: Value): void;
  delete(name: string): void;
  keys(): Iterable<string>;
}

/** One file a value, so that several processes can share the folder. The gate must protect it. */
export function fileMapIn<Value>(folder: string): FileMap<Value> {
  const fileOf = (name: string) => join(folder, `${name}.json`);
  return {
    get(name) {
      // Most names have no file, and an exception costs ten times this look.
      if (!statSync(fileOf(name), { throwIfNoEntry: false })) return undefined;
      try {
        return JSON.parse(readFileSync(fileOf(name), "utf8"));
      } catch (error) {
        // A power cut can leave a value empty.
        const gone = (error as NodeJS.ErrnoException).code === "ENOENT";
        if (gone || error instanceof SyntaxError) return undefined;
        throw error;
      }
    },
    set(name, value) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const draft = join(folder, `${process.pid}.draft`);
      writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
      renameSync(draft, fileOf(name));
    },
    delete: (name) => rmSync(fileOf(name), { force: true }),
    keys: () =>
      readdirSync(folder)
        .filter((file) => file.endsWith(".json"))
        .map((file) => file.slice(0, -".json".length)),
  };
}
