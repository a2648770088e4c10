import type { State } from "../../actions/state.ts";

export const channels = {
  alerts: {
    "action.pending": "Approval needed",
    "action.edited": "Edited: approval needed",
    "action.redecided": "Changed: approval needed",
    "action.reminded": "Reminder: approval needed",
    "action.escalated": "Escalated: approval needed",
    "action.unstaffed": "Not enough approvers",
    "action.expired": "Expired: nothing ran",
    "action.unknown": "Outcome unknown: please check",
    "action.contradicted": "A late report contradicts the recorded outcome: please check",
  },
  states: {
    pending: "Approval needed",
    approved: "Approved",
    running: "Approved and running",
    succeeded: "Done",
    failed: "Failed, with no effect",
    unknown: "Outcome unknown: please check",
    blocked: "Blocked",
    rejected: "Rejected",
    expired: "Expired: nothing ran",
    cancelled: "Cancelled",
    handled: "Done by hand",
  } satisfies Record<State, string>,
  suggestion: "Suggestion: do this by hand",
  amount: "Amount",
  target: "Target",
  recipients: "Recipients",
  agent: "Agent",
  deadline: "Decide by",
  needs: "Needs",
  approvals: (count: number, roles: readonly string[]) =>
    `${count} ${count === 1 ? "approval" : "approvals"} from ${roles.join(", ")}`,
  approvedBy: "Approved by",
  rejectedBy: "Rejected by",
  revision: "Revision",
  edited: (revision: number) => `${revision}, changed since the agent proposed it`,
  editNote: "Editor's note",
  why: "Why it asks",
  outcome: "Outcome",
  signals: "Signals",
  arguments: "Arguments",
  paths: "Where the paths really lead",
  original: "As first proposed",
  facts: "Facts",
  unverifiedFacts: "Facts (unverified)",
  rationale: "The agent's rationale (unverified)",
  evidence: "The agent's evidence (unverified)",
  masked: "Personal and secret values are hidden here.",
  shortened: "This is shortened. Review it to see everything.",
  silence: "If nobody decides in time, nothing runs.",
  unstaffed: (roles: readonly string[]) =>
    `Too few people with the role ${roles.join(", ")} are present and eligible to approve this.`,
  review: "Review",
  open: "Open in the console",
  digest: (count: number, agent: string) =>
    `${count} more ${count === 1 ? "action" : "actions"} from ${agent}`,
  burst: (count: number, tool: string, agent: string) =>
    `${count} ${count === 1 ? "call" : "calls"} of ${tool} in one run of ${agent}`,
  digestTitle: "Digest",
  digestWhy: "This agent caused many messages in a short time, so these come as one.",
  andMore: (count: number) => `And ${count} more in the console.`,
  linkIsYours: "The link signs you in, so do not forward this mail. Opening it decides nothing.",
  passkey: {
    "passkey.enrolled": "A passkey was added to your account",
    "passkey.removed": "A passkey was removed from your account",
    lead: (time: string) => `That was on ${time}. If you did not expect it, tell an admin at once.`,
  },
  test: "This is a test from askfirst. The channel works, and there is nothing to decide.",
};

export const appealAlert = {
  filed: "Appeal to answer",
  overdue: "Overdue: appeal to answer",
  lead: (count: number, deadline: string) =>
    count === 1
      ? `Someone asks that a person look at an automated decision. Deadline: ${deadline}.`
      : `${count} automated decisions were appealed. Nearest deadline: ${deadline}.`,
};

export const slack = {
  approve: "Approve",
  done: "Mark done",
  edit: "Edit",
  reject: "Reject",
  close: "Close",
  save: "Save",
  working: "Working on it…",
  reason: "Reason, which the agent is told",
  scope: "What to stop",
  scopes: {
    target: "This kind of action on this target",
    call: "Only this call",
    changes: "Nothing: ask the agent for changes",
  },
  editCounts:
    "Saving counts as your approval, unless you raise an amount or send money somewhere else.",
  minorUnits: "In minor units, such as cents.",
  asJson: "In JSON.",
  notANumber: "Type a number without thousands separators, such as 1250.50.",
  notABoolean: "Type true or false.",
  notJson: "This is not valid JSON.",
  needsPasskey: "Approving this needs your passkey, so do it in the console.",
  tooLong: "This is too long to show in Slack. Decide it in the console.",
  needsAcceptance: "This is flagged or needs several people, so it takes more than a click.",
  typeIt: { amount: "Type the amount", target: "Type the target", tool: "Type the tool's name" },
  mismatch: "What you typed does not match, so nothing was recorded.",
  confirmEdit: "Nothing is saved yet. Check what the edit comes to, then save again.",
  asEdited: "As edited",
  editEnds: (count: number) =>
    `Saving also ends ${count} identical ${count === 1 ? "call" : "calls"}:`,
  scopeEnds: (scope: string, count: number) =>
    `“${scope}” also ends ${count} other ${count === 1 ? "action" : "actions"}:`,
  needsReview: "This needs a closer look before it can be approved. Press Review.",
  secrets: "Secret values stay hidden. The console can reveal them.",
  noLongerYours: "This action is no longer routed to you.",
  unknownAction: "This gate has no such action.",
  recorded: "Recorded.",
  signInAgain: (url: string) =>
    `Your company account must confirm your roles again. Sign in at ${url}, then try once more.`,
  stranger:
    "Your Slack account's email address is not in this gate's directory, so you cannot decide. An admin can add you.",
  needsRole: (roles: readonly string[]) =>
    `You cannot decide this: it needs the role ${roles.join(" or ")}.`,
  actedForYou: "The agent acted for you, so someone else must decide.",
  raised: "You raised the amount or changed who gets it, so others must approve.",
  otherRole: "The approvals that are still missing need another role.",
  voted: "You have approved this already. It needs another person.",
  stale: "The action has changed since you saw it, so nothing was recorded. Look at it again.",
  settled: (state: string) => `This no longer waits for a decision: ${state.toLowerCase()}.`,
  failed: "That did not go through. Look at the action before you try again.",
};
