import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AskfirstError, messageOf } from "../../fault.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";

/** The little that a proxy must remember across a restart. It holds no arguments and no results. */
export interface Notebook {
  read(name: string): JsonObject | undefined;
  write(name: string, page: JsonObject): void;
  remove(name: string): void;
  names(): string[];
}

export function notebookInMemory(): Notebook {
  const pages = new Map<string, JsonObject>();
  return {
    read: (name) => pages.get(name),
    write: (name, page) => void pages.set(name, page),
    remove: (name) => void pages.delete(name),
    names: () => [...pages.keys()],
  };
}

/** One file a page, so that several proxies can share the folder. */
export function notebookIn(folder: string): Notebook {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    const message = `The proxy needs a data folder that it can write to (${messageOf(cause)}).`;
    throw new AskfirstError("invalid_request", message, { cause });
  }
  const fileOf = (name: string) => join(folder, `${name}.json`);
  return {
    read(name) {
      try {
        const page = JSON.parse(readFileSync(fileOf(name), "utf8"));
        return isJsonObject(page) ? page : undefined;
      } catch (error) {
        // A power cut can leave a page empty.
        const gone = (error as NodeJS.ErrnoException).code === "ENOENT";
        if (gone || error instanceof SyntaxError) return undefined;
        throw error;
      }
    },
    write(name, page) {
      const draft = join(folder, `${process.pid}.draft`);
      writeFileSync(draft, JSON.stringify(page));
      renameSync(draft, fileOf(name));
    },
    remove: (name) => rmSync(fileOf(name), { force: true }),
    names: () =>
      readdirSync(folder)
        .filter((file) => file.endsWith(".json"))
        .map((file) => file.slice(0, -".json".length)),
  };
}
