import type { Records } from "../../gate/records.ts";
import { hastyReviewers } from "../../oversight/report/findings.ts";
import { Reviewer } from "../../oversight/report/reviewer.ts";

/** The ids of those whom the report flags as approving faster than one can read. */
export async function findHasty(
  records: Records,
  tenants: readonly string[],
  since: number,
): Promise<Set<string>> {
  const reviewers = new Map<string, Reviewer>();
  for (const tenant of tenants) {
    const stretch = await records.stretch(tenant, { since, until: Infinity });
    for await (const ruling of records.rulings(stretch)) {
      if (ruling.event === "action.expired") continue;
      const reviewer = reviewers.get(ruling.actor) ?? new Reviewer();
      reviewers.set(ruling.actor, reviewer);
      reviewer.add(ruling);
    }
  }
  const rows = [...reviewers].map(([id, reviewer]) => reviewer.row(id));
  return new Set(hastyReviewers(rows).map(({ subject }) => subject));
}
