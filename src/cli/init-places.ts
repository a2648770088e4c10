import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** This program, for the settings of another that is to start it. */
export const mainProgram = fileURLToPath(
  new URL(`main${extname(import.meta.url)}`, import.meta.url),
);

/** The folder will hold private keys. One that exists already may hold files that belong in Git. */
export function makeDataFolder(data: string): void {
  if (data === ":memory:" || existsSync(data)) return;
  mkdirSync(data, { recursive: true, mode: 0o700 });
  writeFileSync(join(data, ".gitignore"), "*\n");
}
