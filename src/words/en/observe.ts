export const observe = {
  would: {
    ask: "Observed, not enforced: nothing allowed or approved this call. It would have asked.",
    block:
      "Observed, not enforced: nothing allowed or approved this call. It would have been blocked.",
  },
  everything: "every tool",
  undeclared: "every tool that the policy does not declare",
  more: (count: number) => `${count} more`,
  unenforced: (what: string) =>
    `Not enforced, only observed: ${what}. Calls that would ask or be blocked run anyway.`,
};
