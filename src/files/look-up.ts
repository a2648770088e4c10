import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { Minimatch, unescape as unescapeGlob } from "minimatch";
import type { Call } from "../policy/call.ts";
import { lookUpAll, writtenIn } from "../policy/decide/paths.ts";
import { byLookup, type Glob, type Lookup } from "../policy/lookup.ts";
import type { Policy } from "../policy/policy.ts";
import { toolNamed } from "../policy/resources/tool.ts";
import type { SecretFiles } from "../policy/secret-files.ts";
import { inFolder } from "../policy/shell/file-uses.ts";
import { Folders, TooManyEntries } from "./folders.ts";
import { Names, realPaths } from "./real-path.ts";
import { secretsFound } from "./search.ts";

const MOST_MATCHES = 1000;

/** The folder entries that one call may have looked at. In the gate, other callers wait meanwhile. */
export const MOST_ENTRIES = { gate: 5000, host: 300_000 } as const;

/** The same for the names that its paths pass through: enough for 7,000 files eight folders down. */
const MOST_NAME_COST = { gate: 400_000, host: Infinity } as const;

export interface Place {
  cwd: string;
  isSecret: SecretFiles;
  side: keyof typeof MOST_ENTRIES;
}

/** Answers one call's questions about this machine's files. */
export function lookUpIn({ cwd, isSecret, side }: Place): (lookup: Lookup) => string[] {
  const folders = new Folders(MOST_ENTRIES[side]);
  const names = new Names(MOST_NAME_COST[side]);
  return ({ kind, written }) => {
    if (!kind) return realPaths(written, cwd, names);
    try {
      if (kind === "glob") return expand(JSON.parse(written), cwd, folders);
      const mayRunGit = side === "host";
      return secretsFound(JSON.parse(written), { cwd, isSecret, folders, names, mayRunGit });
    } catch (error) {
      if (error instanceof TooManyEntries) return [];
      throw error;
    }
  };
}

/** A call's lookups answered from the working directory, for deciding it without a gate. */
export function lookUpHere(policy: Policy, call: Pick<Call, "tool" | "args" | "facts">) {
  const written = writtenIn(toolNamed(policy, call.tool), call.args, call.facts);
  const lookUp = lookUpIn({ cwd: process.cwd(), isSecret: policy.isSecret, side: "host" });
  return byLookup(lookUpAll(written, lookUp));
}

/** The words that Bash makes of a glob, with its default options. */
function expand({ folder, pattern }: Glob, cwd: string, folders: Folders): string[] {
  const onDisk = (word: string) => {
    const path = inFolder(folder, pattern.startsWith("\\~") ? `./${word}` : word || ".");
    const whole = path.replace(/^~(?=\/|$)/, homedir);
    return isAbsolute(whole) ? whole : `${cwd}/${whole}`;
  };
  const options = { nobrace: true, noext: true, noglobstar: true, nonegate: true, nocomment: true };
  let words = [""];
  for (const [index, name] of pattern.split("/").entries()) {
    const starts = words.map((word) => (index === 0 ? "" : `${word}/`));
    const matcher = new Minimatch(name, options);
    words = starts.flatMap((start) => {
      if (!matcher.hasMagic()) return start + unescapeGlob(name).replace(/^\\~/, "~");
      const names = folders.entries(onDisk(start)).map((entry) => entry.name);
      return names.filter((each) => matcher.match(each)).map((each) => start + each);
    });
    if (words.length > MOST_MATCHES) return [];
  }
  const found = words.filter((word) => exists(onDisk(word))).sort();
  return found.length > 0 ? found : [unescapeGlob(pattern)];
}

function exists(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}
