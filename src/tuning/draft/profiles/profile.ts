import type { DraftArgument } from "../arguments.ts";

/** What is known of one tool of a known server. Parts that its schema lacks are left out. */
export interface ToolProfile {
  class: string;
  /** Every argument that means more than its schema says. No other is guessed at. */
  args?: Record<string, DraftArgument["type"]>;
  target?: string;
  /** In English and Portuguese. `{a|b}` is whichever of the two arguments the schema has. */
  summary?: readonly [en: string, pt: string];
  /** As YAML. By default a result is private, and may hold an outsider's words. */
  returns?: string;
  /** As YAML, for a tool that has this argument. */
  rule?: { on: string; text: string; budget?: "sql-reads" };
  /** For the person who checks the draft. */
  why?: string;
}

export interface Profile {
  name: string;
  /** It is this server if it has all the tools of one of these sets. */
  signs: readonly (readonly string[])[];
  /** And, where tools' names say too little, if its own name or the user's for it matches. */
  called?: RegExp;
  tools: Record<string, ToolProfile>;
}

/** The same for each of several tools. */
export function each(names: string, profile: ToolProfile): Record<string, ToolProfile> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, profile]));
}

export const reads = (names: string) => each(names, { class: "read" });

/** Makes the tools of one class that act on one argument. */
export function acting(toolClass: string, target?: string) {
  return (en: string, pt: string, more?: Partial<ToolProfile>): ToolProfile => ({
    class: toolClass,
    target,
    summary: [en, pt],
    ...more,
  });
}
