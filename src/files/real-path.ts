import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, parse, resolve, sep } from "node:path";

const longestPath = 4096;
const mostLinks = 40;

/** To pass a name, to ask the system about a new one, and for each folder above one that exists. */
const cost = { step: 1, name: 8, depth: 3 };

/** The names that one call's paths pass through. Each is looked at once, up to a cost in all. */
export class Names {
  readonly #seen = new Map<string, Map<string, { real: string } | { target: string }>>();
  #left: number;

  constructor(most = Infinity) {
    this.#left = most;
  }

  /** Where a name in a real folder leads: to a real path, or by a link. Throws past the cost. */
  step(folder: string, name: string): { real: string } | { target: string } {
    this.#spend(cost.step);
    const known = this.#seen.get(folder) ?? new Map();
    this.#seen.set(folder, known);
    if (!known.has(name)) known.set(name, this.#look(folder, name));
    return known.get(name);
  }

  #look(folder: string, name: string): { real: string } | { target: string } {
    const next = name === ".." ? dirname(folder) : join(folder, name);
    const depth = next.split(sep).length;
    this.#spend(cost.name + depth * cost.step);
    const stats = lstatSync(next, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return { target: readlinkSync(next) };
    if (!stats) return { real: next };
    this.#spend(depth * cost.depth);
    // This gives the name its true case on a file system that ignores case.
    return { real: realpathSync.native(next) };
  }

  #spend(units: number): void {
    this.#left -= units;
    if (this.#left < 0) throw new Error("Too many names");
  }

  get isSpent(): boolean {
    return this.#left < 0;
  }
}

/**
 * Every real path that a written path may mean, whether or not the file exists yet. Tools differ:
 * some expand `~` or trim blanks, and some drop `link/..` before the system follows the link. The
 * first result is the system's own reading, with `~` expanded. Empty if any reading fails.
 */
export function realPaths(written: string, cwd: string, names = new Names()): string[] {
  if (names.isSpent) return [];
  // Another user's home and a URL both name a place that cannot be worked out from here.
  const foreign = /^\s*(?:~[\w.-]+(?:\/|$)|[a-z][a-z\d+.-]+:\/)/i.test(written);
  if (foreign || written.trim() === "" || written.length > longestPath || written.includes("\0")) {
    return [];
  }
  try {
    const spellings = [written, written.trim()].flatMap((text) => [
      text.replace(/^~(?=\/|$)/, () => homedir()),
      text,
    ]);
    const readings = [...new Set(spellings)].flatMap((text) => {
      const absolute = isAbsolute(text) ? text : resolve(cwd) + sep + text;
      return [absolute, resolve(absolute)];
    });
    return [...new Set([...new Set(readings)].map((path) => followLinks(path, names)))];
  } catch {
    return [];
  }
}

/** Walks the path as the system does. `realpath` alone gives up on a file that does not exist. */
function followLinks(absolute: string, names: Names): string {
  const namesOf = (path: string) =>
    path
      .slice(parse(path).root.length)
      .split(sep === "/" ? "/" : /[\\/]/)
      .reverse();
  const pending = namesOf(absolute);
  let real = parse(absolute).root;
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "cwd" && real.startsWith("/proc/")) throw new Error("Differs by process");
    const next = names.step(real, name);
    if ("real" in next) real = next.real;
    else {
      if (++links > mostLinks) throw new Error("Too many symbolic links");
      if (isAbsolute(next.target)) real = parse(next.target).root;
      pending.push(...namesOf(next.target));
    }
  }
  return real;
}
