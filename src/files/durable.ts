import {
  chmodSync,
  closeSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { randomToken } from "../grants/random.ts";

export function syncFolder(directory: string): void {
  // Windows cannot open a folder to sync it.
  if (process.platform === "win32") return;
  const descriptor = openSync(directory, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Makes a private folder, given by its absolute path, that outlasts a power cut. */
export function makeFolder(directory: string): void {
  const first = mkdirSync(directory, { recursive: true, mode: 0o700 });
  if (first === undefined) return;
  for (let made = directory; made.startsWith(first); made = dirname(made)) {
    syncFolder(dirname(made));
  }
}

/**
 * Makes a private file appear whole. Returns false if the name is taken: unlike a rename, a link
 * never replaces another's file.
 */
export function publish(directory: string, name: string, content: string): boolean {
  const draft = join(directory, `.draft-${randomToken()}`);
  try {
    writeFileSync(draft, content, { flag: "wx", mode: 0o600, flush: true });
    linkSync(draft, join(directory, name));
    return true;
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
    syncFolder(directory);
  }
}

/** Replaces a file in one step, or makes it. A link stays a link, and the file keeps its mode. */
export function replaceFile(file: string, content: string, modeIfNew = 0o666): void {
  const mode = statSync(file, { throwIfNoEntry: false })?.mode;
  const real = mode === undefined ? file : realpathSync(file);
  const draft = join(dirname(real), `.draft-${randomToken()}`);
  try {
    writeFileSync(draft, content, { flag: "wx", mode: mode ?? modeIfNew, flush: true });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, real);
  } finally {
    rmSync(draft, { force: true });
  }
  syncFolder(dirname(real));
}
