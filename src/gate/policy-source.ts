import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, relative, resolve } from "node:path";
import { IN_MEMORY } from "../files/data-folder.ts";
import { sha256 } from "../grants/digest.ts";
import { isUnder } from "../policy/decide/paths.ts";
import type { Policy } from "../policy/policy.ts";
import type { PolicySource, Settings } from "../store/settings.ts";

type Active = Settings["policy"];

/** Where a process stands, for telling whether two paths name one file. */
export interface Site {
  data: string;
  /** The store is in the data folder, and so moves with it. */
  holdsStore: boolean;
}

const realFolder = (data: string) => (data === IN_MEMORY ? undefined : realpathSync(data));

/** A policy written in code comes from the program's main file. */
export function sourceOf(policy: Policy, { data }: Site, named?: string): PolicySource {
  const [file] = policy.files;
  const real = file ?? process.argv[1] ?? "";
  const folder = realFolder(data);
  const present = policy.files.filter((each) => existsSync(each));
  const dated = present.length > 0;
  return {
    real,
    named: named === undefined ? undefined : resolve(named),
    fromData: folder && real ? relative(folder, real) : undefined,
    host: hostname(),
    inCode: file === undefined || undefined,
    editedAt: dated ? Math.max(...present.map((each) => statSync(each).mtimeMs)) : undefined,
    text: dated ? sha256(present.map((each) => readFileSync(each, "utf8")).join("\0")) : undefined,
  };
}

export function isSameFile(active: Active, ours: PolicySource, site: Site): boolean {
  const theirs = active.source;
  if (!theirs) return isSameAsFirstFile(active, ours, site);
  if (theirs.inCode !== ours.inCode) return false;
  // A link to the current release, or a mounted volume, leads somewhere new after each edit.
  const paths = [theirs.real, theirs.named];
  if (paths.includes(ours.real) || (ours.named && paths.includes(ours.named))) return true;
  const movedWithData = ours.fromData !== undefined && ours.fromData === theirs.fromData;
  return movedWithData && (site.holdsStore || !existsSync(theirs.real));
}

/** For a setting that names only its files. A project that has moved left nothing at the old path. */
function isSameAsFirstFile({ files: [file] }: Active, ours: PolicySource, site: Site): boolean {
  if (file === undefined || ours.inCode) return file === undefined && ours.inCode === true;
  if (file === ours.real) return true;
  const folder = realFolder(site.data);
  const isInProject = folder !== undefined && isUnder(dirname(folder), ours.real);
  return isInProject && basename(file) === basename(ours.real) && !existsSync(file);
}
