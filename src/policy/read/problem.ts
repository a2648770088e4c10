import { AskfirstError } from "../../fault.ts";
import { type Location, pathText } from "../field.ts";

/** A mistake in a policy, or a warning of a likely one. */
export interface Problem {
  severity: "error" | "warning";
  /** Where in the document. */
  path: Location;
  /** The key at `path` is at fault, not its value. */
  atKey?: boolean | undefined;
  message: string;
  fix: string;
  /** Known for a policy read from a file. Lines and columns count from 1. */
  file?: string | undefined;
  line?: number | undefined;
  column?: number | undefined;
}

/** `file:line:column`, or the path in the document for a policy written in code. */
export function placeOf({ file, line, column, path }: Problem): string {
  if (file === undefined) return pathText(path) || "policy";
  return line === undefined ? file : `${file}:${line}:${column ?? 1}`;
}

export class PolicyError extends AskfirstError {
  override name = "PolicyError";
  /** At least one error, and any warnings. */
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const lines = problems
      .filter((problem) => problem.severity === "error")
      .map((problem) => `  ${placeOf(problem)}: ${problem.message} ${problem.fix}`);
    const count = lines.length === 1 ? "a mistake" : `${lines.length} mistakes`;
    super("invalid_policy", [`The policy has ${count}:`, ...lines].join("\n"));
    this.problems = problems;
  }
}
