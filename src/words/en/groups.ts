import type { Exclusion } from "../../actions/group-view.ts";

export const groups = {
  exclusions: {
    not_found: "It does not exist, or it is not yours to see.",
    settled: "It no longer waits for a decision.",
    changed: "It has changed since you saw it.",
    not_eligible: "It needs someone else.",
    suggestion: "It is a suggestion, for a person to carry out.",
    quorum: "It needs several people.",
    passkey: "It needs your passkey.",
    origin: "A value in it is flagged.",
    signal: "It has a risk signal.",
    hidden: "It has personal or secret values, which a table does not show.",
    shortened: "It is too long to show whole in a table.",
  } satisfies Record<Exclusion["code"], string>,
  columns: {
    amount: "Amount",
    recipients: "Recipients",
    user: "On behalf of",
    rationale: "The agent's words",
    evidence: "Its evidence",
    fact: (name: string) => `Fact ${name}`,
    realPath: (name: string) => `${name} really means`,
    outside: (name: string) => `${name} (outside)`,
    host: (name: string) => `${name} goes to`,
    effect: (name: string) => `What ${name} does`,
    unverified: (name: string) => `${name} (unverified)`,
  },
  edited: "A reviewer edited the agent's call.",
  frozen: "Frozen: even if approved, it does not start until someone unfreezes it.",
  inGroup: "in a group",
  notOneGroup: "A group is the asks of one agent, run and tool. Nothing was approved.",
  wrongTotal: (currency: string) =>
    `Type the total in ${currency} of the actions that you approve. Nothing was approved.`,
  wrongCount: "Type how many actions you approve. Nothing was approved.",
};
