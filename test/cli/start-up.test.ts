import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commands } from "../../src/cli/commands.ts";
import { ok } from "./shell.ts";

function importsOf(file, found = new Set()) {
  for (const [, name] of readFileSync(file, "utf8").matchAll(/^import (?!type )[^;]*?"(.+)";/gm)) {
    if (name.startsWith(".")) importsOf(new URL(name, file), found);
    else found.add(name);
  }
  return found;
}

test("no library but the argument parser loads before a command is chosen", () => {
  const loaded = [...importsOf(new URL("../../src/cli/program.ts", import.meta.url))];
  expect(loaded.filter((name) => !name.startsWith("node:"))).toEqual(["commander"]);
});

test("every command loads and has help", async () => {
  for (const [name] of Object.values(commands).flat()) {
    expect(await ok(`help ${name}`)).toContain(`Usage: askfirst ${name}`);
  }
});
