import { createRequire } from "node:module";
import type * as Unbash from "unbash";

const require = createRequire(import.meta.url);

let parser: typeof Unbash | undefined;

/** One call's line is read several times: for its files, and for each decision. */
let last: { text: string; script: Unbash.ParsedScript } | undefined;

/** Loaded at the first use, so that a policy with no shell argument never pays for it. */
export function parseShell(text: string): Unbash.ParsedScript {
  parser ??= require("unbash") as typeof Unbash;
  if (last?.text !== text) last = { text, script: parser.parse(text) };
  return last.script;
}
