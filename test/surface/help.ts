import { commands } from "../../src/cli/commands.ts";
import { ok } from "../cli/shell.ts";

/** The help of every command, by its words after `askfirst`. The program's own is under "". */
export async function everyHelp() {
  const helps = new Map([["", await ok("--help")]]);
  async function read(words) {
    const help = await ok(`${words} --help`);
    helps.set(words, help);
    const [, listed = ""] = /^Commands:\n((?: .*\n?)*)/m.exec(help) ?? [];
    for (const [, name] of listed.matchAll(/^ {2}([a-z][\w-]*)/gm)) {
      if (name !== "help") await read(`${words} ${name}`);
    }
  }
  for (const [name] of Object.values(commands).flat()) await read(name);
  return helps;
}
