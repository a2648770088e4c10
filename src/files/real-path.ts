import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, parse, resolve, sep } from "node:path";

const longestPath = 4096;
const mostLinks = 40;

/**
 * Every real path that a written path may mean, whether or not the file exists yet. Tools differ:
 * some expand `~` or trim blanks, and some drop `link/..` before the system follows the link. The
 * first result is the system's own reading, with `~` expanded. Empty if any reading fails.
 */
export function realPaths(written: string, cwd: string): string[] {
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
    const readings = spellings.flatMap((text) => {
      const absolute = isAbsolute(text) ? text : resolve(cwd) + sep + text;
      return [absolute, resolve(absolute)];
    });
    return [...new Set([...new Set(readings)].map(followLinks))];
  } catch {
    return [];
  }
}

/** Walks the path as the system does. `realpath` alone gives up on a file that does not exist. */
function followLinks(absolute: string): string {
  const namesOf = (path: string) =>
    path
      .slice(parse(path).root.length)
      .split(sep === "/" ? "/" : /[\\/]/)
      .reverse();
  const pending = namesOf(absolute);
  let real = parse(absolute).root;
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    const next = name === ".." ? dirname(real) : join(real, name);
    const stats = lstatSync(next, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) {
      if (++links > mostLinks) throw new Error("Too many symbolic links");
      const target = readlinkSync(next);
      if (isAbsolute(target)) real = parse(target).root;
      pending.push(...namesOf(target));
    } else {
      // This gives the name its true case on a file system that ignores case.
      real = stats ? realpathSync.native(next) : next;
    }
  }
  return real;
}
