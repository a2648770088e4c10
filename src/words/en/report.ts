/** The exports and the console's page both read these, so that one figure has one name. */
export const report = {
  title: "Oversight report",
  period: (since: string, until: string) => `${since} to ${until} (UTC)`,
  flags: "Needs attention",
  noFlags: "Nothing stands out in this period.",
  nothing: "Nothing was decided in this period.",
  calls: "Calls",
  allowed: "Allowed",
  covered: "Standing approval",
  observed: "Observed only",
  asked: "Asked",
  blocked: "Blocked",
  approved: "Approved",
  edited: "Edited",
  rejected: "Rejected",
  expired: "Expired",
  refused: "Rejected or edited",
  outcomes: "Outcomes",
  decisions: "Decisions",
  median: "Median time",
  p90: "90th percentile",
  hasty: "Too fast",
  timeToDecide: "Time to decide",
  trend: (days: number) =>
    `Outcomes per ${days > 7 ? `${days / 7} weeks` : days > 1 ? "week" : "day"}`,
  under: (time: string) => `Under ${time}`,
  between: (from: string, to: string) => `${from} to ${to}`,
  over: (time: string) => `${time} or more`,
  sections: {
    tools: "By tool",
    classes: "By class",
    tenants: "By tenant",
    queues: "By queue",
    reviewers: "By reviewer",
  },
  names: {
    tools: "Tool",
    classes: "Class",
    tenants: "Tenant",
    queues: "Queue",
    reviewers: "Reviewer",
  },
  drillsCaught: "Drills caught",
  outOf: (part: string, whole: string) => `${part} of ${whole}`,
  drillsExpired: (count: string) => `${count} expired`,
  incidents: "Incidents",
  action: "Action",
  marked: "Marked",
  ran: "How it ran",
  unattended: "Unattended",
  afterApproval: "After an approval",
  kinds: {
    rubber_stamp: "Almost always approved",
    hasty_reviewer: "Faster than reading",
    irreversible_allowed: "Irreversible, yet allowed",
    undeclared_tool: "Undeclared tool",
    not_enforced: "Not enforced",
    observed_calls: "Ran unenforced",
    stale_score: "Score due for review",
  },
  findings: {
    rubberStamp: (name: string, refused: string, decided: string) =>
      `The ${name} queue rejected or edited ${refused} of ${decided} asks. Either they need no person, or nobody reads them: a drill tells which.`,
    hasty: (name: string, hasty: string, approved: string) =>
      `${name} gave ${hasty} of ${approved} approvals in less time than it takes to read the ask.`,
    irreversible: (name: string, count: number, calls: string) =>
      `${name} ran unattended ${count === 1 ? "once" : `${calls} times`} when the model called it irreversible. Check its score.`,
    undeclared: (name: string, calls: string) =>
      `${name} was blocked ${calls} times because the policy does not declare it. Declare it, or take it from the agent.`,
    observed: (name: string, calls: string) =>
      `Calls of ${name} that would have asked or been blocked, and were only observed: ${calls}.`,
    neverReviewed: (name: string) =>
      `${name} has been in use for over a quarter, and its score has no review date.`,
    stale: (name: string, reviewed: string) =>
      `The score of ${name} was last reviewed on ${reviewed}, over a quarter ago.`,
  },
};
