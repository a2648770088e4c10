import type { Policy } from "../../policy/policy.ts";
import { mentionsRole } from "../../policy/read/administration.ts";
import type { Say } from "./wording.ts";

/** Changes to who must approve a change to the gate. */
export function looserAdministration(before: Policy, after: Policy, say: Say): string[] {
  const [was, now] = [before.administration, after.administration];
  if (!was) return [];
  if (!now) return [say.noAdministration];
  const losses: string[] = [];
  if (now.approvers !== was.approvers || now.quorum < was.quorum) {
    const seats = ({ quorum, approvers }: typeof was) => say.seats(quorum, approvers);
    losses.push(say.administrators(seats(was), seats(now)));
  }
  if (now.timeout > was.timeout) {
    losses.push(say.administrationTime(say.duration(was.timeout), say.duration(now.timeout)));
  }
  if (mentionsRole(after, "auditor") && !mentionsRole(before, "auditor")) {
    losses.push(say.auditors);
  }
  return losses;
}
