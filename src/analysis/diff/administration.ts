import { formatDuration } from "../../messages/format.ts";
import type { Policy } from "../../policy/policy.ts";
import { mentionsRole } from "../../policy/read/administration.ts";

/** Changes to who must approve a change to the gate. */
export function looserAdministration(before: Policy, after: Policy): string[] {
  const [was, now] = [before.administration, after.administration];
  if (!was) return [];
  if (!now) return ['"administration" is gone, so one admin can loosen the gate alone.'];
  const losses: string[] = [];
  if (now.approvers !== was.approvers || now.quorum < was.quorum) {
    const [from, to] = [was, now].map(({ quorum, approvers }) => `${quorum} of ${approvers}`);
    losses.push(`A change to the gate needed ${from}, and now needs ${to}.`);
  }
  if (now.timeout > was.timeout) {
    const [from, to] = [was, now].map(({ timeout }) => formatDuration(timeout, "en"));
    losses.push(`The time to decide a change to the gate was ${from}, and is now ${to}.`);
  }
  if (mentionsRole(after, "auditor") && !mentionsRole(before, "auditor")) {
    losses.push("The policy now names auditors, whom one admin could appoint alone.");
  }
  return losses;
}
