import { createRequire } from "node:module";
import type * as Unbash from "unbash";

const require = createRequire(import.meta.url);

let parser: typeof Unbash | undefined;

/** Loaded at the first use, so that a policy with no shell argument never pays for it. */
export function parseShell(text: string): Unbash.ParsedScript {
  parser ??= require("unbash") as typeof Unbash;
  return parser.parse(text);
}
