import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AskfirstError, messageOf } from "../fault.ts";

/** The folder will hold private keys. One that exists already may hold files that belong in Git. */
export function makeDataFolder(data: string): void {
  if (data === ":memory:" || existsSync(data)) return;
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    writeFileSync(join(data, ".gitignore"), "*\n", { flush: true });
  } catch (cause) {
    const message = `Cannot make the data folder: ${messageOf(cause)}.`;
    throw new AskfirstError("store_unavailable", message, { cause });
  }
}
