import { hastyReviewers } from "../../oversight/report/findings.ts";
import { Reviewer } from "../../oversight/report/reviewer.ts";
import type { Queries } from "../../store/database.ts";
import { findStretch, readRulings } from "../../store/oversight.ts";

/** The ids of those whom the report flags as approving faster than one can read. */
export async function findHasty(
  queries: Queries,
  tenants: readonly string[],
  since: number,
): Promise<Set<string>> {
  const reviewers = new Map<string, Reviewer>();
  for (const tenant of tenants) {
    const stretch = await findStretch(queries, tenant, { since, until: Infinity });
    for await (const ruling of readRulings(queries, stretch)) {
      if (ruling.event === "action.expired") continue;
      const reviewer = reviewers.get(ruling.actor) ?? new Reviewer();
      reviewers.set(ruling.actor, reviewer);
      reviewer.add(ruling);
    }
  }
  const rows = [...reviewers].map(([id, reviewer]) => reviewer.row(id));
  return new Set(hastyReviewers(rows).map(({ subject }) => subject));
}
