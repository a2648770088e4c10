import { escapeHidden } from "../json/quote.ts";

/** A result, for stdout. The caller has already made any untrusted text visible. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Anything that is not the result, for stderr. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Parses to the same value as plain JSON would, but is also safe to read in a terminal. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).split("\n").map(escapeHidden).join("\n"));
}
