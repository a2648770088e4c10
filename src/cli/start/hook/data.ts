import { createHash } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { messageOf } from "../../../fault.ts";
import { makeDataFolder } from "../../../files/data-folder.ts";
import { escapeHidden } from "../../../json/quote.ts";
import { note } from "../../output.ts";
import type { Globals } from "../../program.ts";

// `grep -r` goes into every folder, so keys inside the project would make each search of it ask. It
// follows no link, though, and with one in the folder's place every command still finds the store.

/** Makes the data folder. The default one is a link to a folder outside the project. */
export function placeDataFolder(command: Command): void {
  const { data } = command.optsWithGlobals<Globals>();
  if (!isDefault(command) || lstatSync(data, { throwIfNoEntry: false })) {
    makeDataFolder(data);
    return;
  }
  const home = newHomeFor(data);
  makeDataFolder(home);
  link(data, home);
}

/** Moves the default data folder out of the project, if that takes no more than renaming it. */
export function moveDataFolder(command: Command): boolean {
  const { data } = command.optsWithGlobals<Globals>();
  if (!isDefault(command) || !lstatSync(data, { throwIfNoEntry: false })?.isDirectory())
    return false;
  const home = newHomeFor(data);
  try {
    mkdirSync(dirname(home), { recursive: true, mode: 0o700 });
    renameSync(data, home);
  } catch (error) {
    const fix =
      "Move it out of the project and leave a link, or a search of all its files will ask.";
    note(escapeHidden(`${data} stays where it is: ${messageOf(error)}. ${fix}`));
    return false;
  }
  link(data, home);
  return true;
}

function isDefault(command: Command): boolean {
  return command.getOptionValueSourceWithGlobals("data") === "default";
}

/** A folder that nothing has yet, so that a new project at an old path starts afresh. */
function newHomeFor(data: string): string {
  const project = dirname(resolve(data));
  const state = process.env.XDG_STATE_HOME || join(homedir(), ".local", "state");
  const tag = createHash("sha256").update(`${project} ${Date.now()}`).digest("hex").slice(0, 8);
  return resolve(state, "askfirst", `${basename(project)}-${tag}`);
}

function link(data: string, home: string): void {
  symlinkSync(home, data, "junction");
  note(escapeHidden(`The gate's data is in ${home}, and ${data} is a link to it.`));
  keepOutOfGit(dirname(data), basename(data));
}

/** For a file that holds this machine's paths. `name` starts at the project's folder. */
export function keepOutOfGit(project: string, name: string): void {
  const repository = join(project, ".git");
  if (!lstatSync(repository, { throwIfNoEntry: false })?.isDirectory()) return;
  const file = join(repository, "info", "exclude");
  const line = `/${name}`;
  if (existsSync(file) && readFileSync(file, "utf8").split(/\r?\n/).includes(line)) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `\n${line}\n`);
}
