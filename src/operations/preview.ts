import type { Action } from "../actions/action.ts";
import type { State } from "../actions/state.ts";

/** The other actions that a rejection or an edit ends. */
export interface Ends {
  count: number;
  /** Up to 200 of them, those that a person approved first. */
  items: {
    id: string;
    /** Only the tool's name, for an action outside the reader's roles. */
    summary: string;
    state: State;
    approvedBy: string[];
  }[];
  /** Send it with the vote, which is then refused if anything else would end. */
  seen: string;
}

/** What a vote would come to, for showing to the person before they cast it. */
export interface Preview {
  /** As the vote would leave it, without its personal values. */
  action: Action;
  /** What history says about the call that would be approved. */
  signals: { code: string; flagged: boolean; text: string }[];
  /** What the person must type, if the vote approves a flagged call or one that needs several. */
  acceptance: { kind: "amount" | "target" | "tool"; text: string } | null;
  ends: Ends;
}
