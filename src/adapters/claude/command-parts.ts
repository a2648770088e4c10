import { readCommand } from "../../policy/shell.ts";

/** A quoted or escaped piece, a redirection that writes no file, or an operator between commands. */
const piece =
  /'[^']*'|"(?:[^"\\]|\\.)*"|\\.|( (?:2>&1|2?> ?\/dev\/null)(?=[ ;|]|$))|(&&|\|\||[|;])/gs;

const LONGEST_LINE = 10_000;

/**
 * The simple commands of a line such as `cd app && npm test 2>&1 | tail`, so that a rule can require
 * all of them to be on its list. Undefined unless every part is one simple command: a substitution,
 * a variable or any other redirection leaves the line whole, and so in doubt.
 */
export function commandParts(line: string): string[] | undefined {
  if (line.length > LONGEST_LINE || line.includes("\0")) return undefined;
  const parts = line
    .replace(piece, (text, redirection, operator) => (redirection ? "" : operator ? "\0" : text))
    .split("\0");
  return parts.every((part) => readCommand(part)) ? parts : undefined;
}
