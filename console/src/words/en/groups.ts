import { groups as gate } from "../../../../src/words/en/groups.ts";

const actions = (count: number) => `${count} ${count === 1 ? "action" : "actions"}`;

export const groups = {
  name: (tool: string, run: string) => `${tool} in ${run}`,
  title: (count: number, tool: string) => `${count} ${count === 1 ? "call" : "calls"} of ${tool}`,
  inGroup: gate.inGroup,
  partial: "The count and total are of the rows shown. This run may have more.",
  inEach: "In each:",
  selectThese: (count: number) => `Select the ${count} that can be approved from here`,
  mustOpen: (count: number) => `${count} must be opened.`,
  openIt: "Open this one.",
  approve: (count: number) => `Approve ${actions(count)}`,
  ownVotes: "Each gets its own vote. One that has changed meanwhile is skipped.",
  elsewhere: (count: number) =>
    `Selected outside this group, and not approved with it: ${actions(count)}.`,
  leftOut: (count: number) => `Left out of this approval: ${actions(count)}`,
  later: (count: number, most: number) =>
    `One approval takes up to ${most} rows that have loaded. Still selected after it: ${actions(count)}.`,
  typeTotal: (currency: string) => `Type the total in ${currency}`,
  typeCount: "Type how many you approve",
  approved: (count: number) => `You approved ${actions(count)}.`,
  skipped: (count: number) => `Skipped, with no vote taken: ${actions(count)}`,
  drills: (count: number) => (count === 1 ? "One was a drill" : `${count} were drills`),
};
