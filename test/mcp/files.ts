import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { desk, emptyFolder, inRepository, PUBLIC_URL } from "./setup.ts";

/** A copy of the example with some files in it, and a reviewer on its store. */
export async function fileProject() {
  const folder = emptyFolder();
  const at = (...names) => join(folder, ...names);
  cpSync(inRepository("examples/mcp"), folder, { recursive: true });
  for (const name of ["drafts", "private", "site"]) mkdirSync(at(name));
  writeFileSync(at("notes.txt"), "one\ntwo\n");
  writeFileSync(at("private/salaries.txt"), "top secret\n");
  symlinkSync(at("site"), at("drafts/link"));
  const store = { data: at(".askfirst"), clock: { now: Date.now } };
  const env = { PATH: process.env.PATH, HOME: folder, ASKFIRST_PUBLIC_URL: PUBLIC_URL };
  return { ...(await desk(at("askfirst.yaml"), store)), folder, at, env };
}
