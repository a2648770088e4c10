export const administration = {
  guarded: (quorum: number, role: string) =>
    `A looser policy, a new role or a powerful key waits for ${quorum === 1 ? "one other person" : `${quorum} other people`} with the role ${role}.`,
  unguarded:
    "One admin can loosen this policy or add an approver alone. To require a second person, add “administration” to it.",
  waiting: "Not applied yet. It waits for someone else's approval:",
  keyWaits: "It works only once someone else has approved it.",
  withdraw: "Withdraw",
  history: "History",
  active: "Active",
  first: "The first policy.",
  rollback: "Rollback",
  looser: "Looser",
  noLooser: "No looser",
  whatLoosened: "What got looser",
  by: (name: string) => `by ${name}`,
  approvedBy: (names: string) => `approved by ${names}`,
  overridden: "The owner of the data folder applied this without approval:",
  allChanges: (count: number) => `All ${count} changes`,
  rollBack: "Roll back to this",
  rollBackHint:
    "It applies to every agent at once, or waits if it is looser and needs approval. Calls that wait stay waiting. No file is changed.",
  proposals: "Proposals",
  proposalsLead:
    "From what reviewers decided in the last 90 days. “askfirst recalibrate --patch” writes them into the policy file.",
  noProposals: "Nothing to propose yet.",
  kinds: { loosen: "Ask less", tighten: "Ask more" },
  evidence: "Evidence",
  incident: (number: number) => `Incident ${number}`,
};
