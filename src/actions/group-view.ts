import type { Money } from "../policy/decision.ts";
import type { Action } from "./action.ts";

export const exclusions = [
  "not_found",
  "settled",
  "changed",
  "not_eligible",
  "suggestion",
  "quorum",
  "passkey",
  "origin",
  "signal",
  "hidden",
  "shortened",
] as const;

/** Why an ask cannot be approved with others. The code is stable; the words are not. */
export interface Exclusion {
  code: (typeof exclusions)[number];
  message: string;
}

export interface GroupCell {
  /** `args`: part of the call. `gate`: the gate's reading of it. `claim`: nobody has checked it. */
  of: "args" | "gate" | "claim";
  name: string;
  text: string;
}

/** One ask, as a row of its group's table. It has no personal or secret value. */
export interface GroupRow {
  id: string;
  revision: number;
  summary: string;
  amount?: Money | undefined;
  cells: GroupCell[];
  /** What the gate knows of it that is no reason to leave it out. */
  notes: string[];
  /** Null if it may be approved with others. */
  leftOut: Exclusion | null;
}

export interface GroupOutcome {
  /** Each as its own vote left it. A drill is among them, and its `reason` says so. */
  decided: Action[];
  skipped: (Exclusion & { id: string; summary: string })[];
}
