import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { braceExpand, Minimatch, type MinimatchOptions } from "minimatch";
import type { Search } from "../policy/lookup.ts";
import { PUBLIC_FOLDERS, type SecretFiles } from "../policy/secret-files.ts";
import type { Folders } from "./folders.ts";
import { IgnoreFiles } from "./ignore-files.ts";
import { isPlainSettings } from "./package-settings.ts";
import { type Names, realPaths } from "./real-path.ts";

interface Around {
  cwd: string;
  isSecret: SecretFiles;
  folders: Folders;
  names: Names;
  mayRunGit: boolean;
}

/** Enough to show a reviewer what is at stake. */
const MOST_SHOWN = 5;

const MOST_PATTERNS = 100;

/** The search's real roots, then some secret files that it would open. Empty if that cannot be told. */
export function secretsFound(search: Search, around: Around): string[] {
  around.folders.spend(search.roots.length);
  const roots = search.roots.map((root) => realPaths(root, around.cwd, around.names));
  const { only = [], globs = [], skipFiles = [], skipFolders = [] } = search;
  const patterns = [...only, ...globs, ...skipFiles, ...skipFolders];
  if (roots.some((real) => real.length === 0)) return [];
  if (patterns.length > MOST_PATTERNS || !patterns.every(isQuick)) return [];

  // Each pattern is compiled, and then tried as a name under each root.
  around.folders.spend(patterns.flatMap(alternatives).length * roots.length);
  const walk = new Walk(search, around);
  const sought = [...only, ...globs].filter((glob) => !glob.startsWith("!")).flatMap(alternatives);
  for (const root of roots.flat()) {
    // A search for secrets by name is one even while there is none.
    for (const name of sought) walk.meet(join(root, basename(name)));
    walk.from(root);
  }
  return walk.unclear ? [] : [...new Set([...roots.flat(), ...walk.found.sort()])];
}

const alternatives = (glob: string) => braceExpand(glob, { braceExpandMax: MOST_PATTERNS });

/** Each further star in a name multiplies the time that a match can take. */
function isQuick(glob: string): boolean {
  if (glob.length > 1000 || alternatives(glob).length >= MOST_PATTERNS) return false;
  const names = alternatives(glob).flatMap((each) => each.split("/"));
  return names.every((name) => name.split("*").length <= 4);
}

function matcherOf(glob: string, more: MinimatchOptions = {}): (text: string) => boolean {
  const options = { dot: true, noext: true, nonegate: true, nocomment: true, ...more };
  const matcher = new Minimatch(glob, options);
  return (text) => matcher.match(text);
}

function anyOf(globs: readonly string[], options: MinimatchOptions): (name: string) => boolean {
  const matchers = globs.map((glob) => matcherOf(glob, options));
  return (name) => matchers.some((matches) => matches(name));
}

/** Where a glob's folder is not known, one that adds fits at any depth, and one that skips nowhere. */
function overrideOf(glob: string) {
  const skips = glob.startsWith("!");
  const body = glob.slice(skips ? 1 : 0);
  const forFolders = body.endsWith("/");
  const anchored = /\/./.test(body) && !body.startsWith("**/");
  const matches = matcherOf(`**/${body.replace(/^\.?\/|\/$/g, "")}`);
  const fits = (path: string, isFolder: boolean) =>
    !(skips && anchored) && (isFolder || !forFolders) && matches(path);
  return { skips, fits };
}

/** Goes through folders as the program would, and notes the secret files that it would open. */
class Walk {
  readonly found: string[] = [];
  unclear = false;
  readonly #search: Search;
  readonly #around: Around;
  readonly #visited = new Set<string>();
  readonly #only: (name: string) => boolean;
  readonly #skipsFile: (name: string) => boolean;
  readonly #skipsFolder: (name: string) => boolean;
  readonly #overrides: ReturnType<typeof overrideOf>[];

  constructor(search: Search, around: Around) {
    const { only, globs = [], skipFiles = [], skipFolders = [] } = search;
    this.#search = search;
    this.#around = around;
    const names = only?.map((glob) => basename(glob));
    this.#only = names ? anyOf(names, { nocase: true }) : () => true;
    this.#skipsFile = anyOf(skipFiles, { nobrace: true });
    this.#skipsFolder = anyOf(skipFolders, { nobrace: true });
    this.#overrides = globs.map(overrideOf).reverse();
  }

  meet(path: string): void {
    if (this.found.length < MOST_SHOWN && this.#around.isSecret(path)) this.found.push(path);
  }

  from(root: string): void {
    if (!isFolder(root)) return;
    const { tracked, obeysIgnoreFiles, depth = Infinity } = this.#search;
    const names = tracked && this.#around.mayRunGit ? trackedFiles(root) : undefined;
    if (!names) {
      this.#enter(root, obeysIgnoreFiles ? IgnoreFiles.above(root) : undefined, depth);
      return;
    }
    this.#around.folders.spend(names.length);
    // Git lists it with no ./ before it, so the next program would take it for a flag.
    if (this.#search.splitsNames && names.some((name) => name.startsWith("-"))) this.unclear = true;
    for (const path of names.map((name) => join(root, name))) {
      if (this.#only(basename(path))) this.#open(path, this.#search.follows !== undefined);
    }
  }

  #enter(folder: string, above: IgnoreFiles | undefined, depth: number): void {
    if (depth === 0 || this.found.length >= MOST_SHOWN || this.#visited.has(folder)) return;
    this.#visited.add(folder);
    const { follows } = this.#search;
    const entries = this.#around.folders.entries(folder);
    const ignores = above?.inside(folder, (name) => entries.some((entry) => entry.name === name));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const isLink = entry.isSymbolicLink();
      if (isLink && !follows) continue;
      if (entry.isDirectory() || (isLink && isFolder(path))) {
        const closed = entry.name === ".git" || PUBLIC_FOLDERS.includes(entry.name);
        if (closed || (isLink && follows !== "all") || this.#skipsFolder(entry.name)) continue;
        if (this.#skips(path, true, ignores)) continue;
        for (const real of isLink ? realPaths(path, "/") : [path]) {
          // Rules about the link's own path say nothing of where it leads.
          this.#enter(real, isLink ? undefined : ignores, depth - 1);
        }
      } else if (isLink || this.#search.splitsNames || this.#around.isSecret(path)) {
        const taken = this.#only(entry.name) && !this.#skipsFile(entry.name);
        if (taken && !this.#skips(path, false, ignores)) this.#open(path, isLink);
      }
    }
  }

  #open(path: string, mayBeLink: boolean): void {
    // Split there, the name would give a flag or the name of a hidden file.
    if (this.#search.splitsNames && /\s[-./]|['"\\\n]/.test(path)) this.unclear = true;
    if (!isPlainSettings(path)) this.meet(path);
    if (mayBeLink) for (const real of realPaths(path, "/")) if (real !== path) this.meet(real);
  }

  #skips(path: string, isFolder: boolean, ignores: IgnoreFiles | undefined): boolean {
    const override = this.#overrides.find(({ fits }) => fits(path, isFolder));
    if (override) return override.skips;
    if (!isFolder && this.#overrides.some(({ skips }) => !skips)) return true;
    const hidden = this.#search.skipsHidden === true && basename(path).startsWith(".");
    return ignores?.verdict(path, isFolder) ?? hidden;
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Undefined outside a repository. The monitor is off because a repository can name any program. */
function trackedFiles(cwd: string): string[] | undefined {
  try {
    const words = ["-c", "core.fsmonitor=false", "ls-files", "-z"];
    const options = { cwd, timeout: 3000, maxBuffer: 2 ** 26, stdio: "pipe" } as const;
    return execFileSync("git", words, options).toString().split("\0").slice(0, -1);
  } catch {
    return undefined;
  }
}
