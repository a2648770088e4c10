import type { State } from "../../actions/state.ts";

/** States, split where the model should do something different. */
export type Situation = State | "observed" | "suggested" | "malformed" | "sentBack" | "disputed";

interface Parts {
  summary: string;
  why: string;
  team: string;
  until: string;
}

export interface NextStepWords {
  and: string;
  edited(args: string, ran: boolean): string;
  /** For the model, then for the end user. */
  situations: Record<Situation, (parts: Parts) => [string, string]>;
}

const NO_RETRY = "Do not retry it, split it up or try another tool for the same effect.";

export const nextStep: NextStepWords = {
  and: " and ",
  edited: (args, ran) =>
    `A reviewer changed the arguments. What ${ran ? "ran" : "now stands"}: ${args}. Tell the user, and do not send the original call again.`,
  situations: {
    pending: ({ summary, why, team, until }) => [
      `Not run yet: this call is waiting for approval from ${team} until ${until}. ${why} Do not send it again or work around it. Tell the user that it is pending.`,
      `"${summary}" is waiting for approval from the ${team} team. If nobody decides by ${until}, it will not happen.`,
    ],
    suggested: ({ summary, team, until }) => [
      `Not run: only a person may do this. It was passed to ${team} as a suggestion, open until ${until}. Do not send it again or work around it. Tell the user who has it.`,
      `"${summary}" was passed to the ${team} team, who can do it by hand until ${until}.`,
    ],
    approved: ({ summary }) => [
      "Cleared, but not run yet. It will run once; do not send it again.",
      `"${summary}" is cleared and waiting to be carried out.`,
    ],
    observed: ({ summary }) => [
      "Not run yet. Its tool is only observed, so it will run once; do not send it again.",
      `"${summary}" is waiting to be carried out, with no review.`,
    ],
    running: ({ summary }) => [
      "It is running now. Do not send it again.",
      `"${summary}" is being carried out.`,
    ],
    succeeded: ({ summary }) => ["It ran and succeeded.", `"${summary}" was done.`],
    failed: ({ summary }) => [
      "It failed and had no effect. Trying again is a new call, which is decided afresh.",
      `"${summary}" failed, and nothing was changed.`,
    ],
    unknown: ({ summary, why }) => [
      `It may or may not have taken effect. ${why} Do not send it again. Tell the user that a person must check.`,
      `It is not known whether "${summary}" took effect. A person needs to check.`,
    ],
    disputed: ({ summary, why }) => [
      `Treat it as done. ${why} Do not send it again.`,
      `"${summary}" counts as done, but the records disagree. A person needs to check.`,
    ],
    blocked: ({ summary, why }) => [
      `Blocked; nothing ran. ${why} ${NO_RETRY} Tell the user that it was not done.`,
      `"${summary}" is not allowed, and was not done.`,
    ],
    malformed: ({ why }) => [
      `Blocked; nothing ran. ${why} Do not retry it unchanged. A corrected call is decided afresh.`,
      "The request was incomplete or incorrect, and was not done.",
    ],
    rejected: ({ summary, why, team }) => [
      `Rejected; nothing ran. ${why} ${NO_RETRY} Tell the user that it was declined.`,
      `"${summary}" was declined by the ${team} team.`,
    ],
    sentBack: ({ summary, why, team }) => [
      `Not run. ${why} Do not retry it unchanged. You may propose a corrected call, which a person must approve.`,
      `The ${team} team asked for changes to "${summary}", so it was not done.`,
    ],
    expired: ({ summary, why }) => [
      `Expired; nothing ran. ${why} Do not retry it unless the user asks. Tell the user that it was not done.`,
      `"${summary}" ran out of time, and was not done.`,
    ],
    cancelled: ({ summary, why }) => [
      `Nothing ran. ${why} Do not retry it unless the user asks.`,
      `"${summary}" was cancelled.`,
    ],
    handled: ({ summary, why, team }) => [
      `${why} Do not do it again.`,
      `"${summary}" was done by the ${team} team.`,
    ],
  },
};
