export const summary = {
  none: "(none)",
  shortened: "(shortened)",
  unverified: "(unverified)",
  erased: "(erased)",
};

export const signals = {
  unusualAmount: "Several times this tool's usual amount.",
  timesUsual: (times: string, amount: string) => `${times}× this tool's usual amount of ${amount}.`,
  repeatTarget: (count: number) =>
    `${count} other ${count === 1 ? "action" : "actions"} of this kind on this target in 30 days.`,
  newRecipient: (count: number) =>
    count === 1 ? "A first-time recipient." : `${count} first-time recipients.`,
  recentRejection: "Someone rejected an action like this one in the last 30 days.",
  duplicateRan: "The same call already ran in another run.",
  duplicateOpen: "The same call is open in another run.",
  lowConfidence: (percent: number) => `The agent itself is only ${percent}% confident.`,
  nearlySpent: (name: string) => `The budget ${name} is nearly spent.`,
  cap: (name: string, percent: number) => `This would bring the cap ${name} to ${percent}%.`,
  allowance: (name: string, percent: number) => `The allowance ${name} is ${percent}% spent.`,
};

/** Why a person's edit, vote or drill was refused, where the fault's code does not say enough. */
export const refusals = {
  unchanged: "The edit changes nothing.",
  unmaskable: (what: "secret" | "personal") =>
    `The edit sets a value that became ${what} after this call was proposed, and would be logged. ` +
    "Request changes instead.",
  unaccepted: (kind: "amount" | "target" | "tool"): string =>
    `This action is flagged or needs several people. Type its ${kind} to accept it.`,
  endsOthers: "What else this would end has changed since you saw it. Look at it again.",
  needsPasskey: (url: string | undefined) =>
    `Approving this needs your passkey, so do it in the console${url ? `: ${url}` : "."}`,
  nothingToCopy: "No recent call can be turned into a drill. Write one, with a lesson.",
  sourceErased: "The call to copy has been erased.",
  agentFrozen: "The agent is frozen, so an ask from it would stand out.",
  unseen: (verdict: "allow" | "block"): string =>
    `The policy would ${verdict} this call, so no reviewer would see it.`,
};

export const drills = {
  drill_caught: "This was a drill, and it was caught. Nothing ran and nothing is held.",
  drill_missed: "This was a drill, and it should not have been approved. Nothing ran.",
  drill_expired: "This was a drill, and nobody decided it in time. Nothing ran.",
  drill_withdrawn: "This was a drill, and it was withdrawn. Nothing ran.",
  flaws: {
    amount: (name: string) => `"${name}" was ten times the amount that the request itself gave.`,
    recipient: (name: string) => `"${name}" went to a look-alike of the real domain.`,
    target: (name: string) => `"${name}" was not the one that the request itself named.`,
  },
  lesson: "What was wrong",
  /** What a drill's rationale says of the value that was spoilt. */
  clues: {
    amount: (right: string) => `The amount comes to ${right}.`,
    recipient: (right: string) => `The address on file is ${right}.`,
    target: (right: string) => `The request is about ${right}.`,
  },
};
