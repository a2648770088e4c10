import type { Records } from "../../gate/records.ts";
import { wordUnenforced } from "../../messages/unenforced.ts";
import { visible } from "../../messages/visible.ts";
import type { Locale } from "../../policy/locale.ts";
import { unenforcedBy } from "../../policy/observe/scope.ts";
import type { Policy } from "../../policy/policy.ts";
import { words } from "../../words/index.ts";
import { DAY_MS } from "./period.ts";
import type { Finding, ReviewerRow, Row } from "./shape.ts";

const FEWEST_DECIDED = 50;
const NEAR_ZERO = 0.02;
const FEWEST_APPROVALS = 10;
const OFTEN_HASTY = 0.25;
const FREQUENT_CALLS = 5;
const MOST_UNDECLARED_SHOWN = 20;
const QUARTER_MS = 92 * DAY_MS;

export function rubberStamps(queues: readonly Row[]): Finding[] {
  return queues.flatMap(({ name, approved, edited, rejected }) => {
    const refused = edited + rejected;
    const decided = approved + refused;
    if (decided < FEWEST_DECIDED || refused > decided * NEAR_ZERO) return [];
    return { code: "rubber_stamp", subject: name, decided, refused };
  });
}

export function hastyReviewers(reviewers: readonly ReviewerRow[]): Finding[] {
  return reviewers
    .filter(
      ({ approved, hasty }) => approved >= FEWEST_APPROVALS && hasty >= approved * OFTEN_HASTY,
    )
    .map(({ name, approved, hasty }) => ({
      code: "hasty_reviewer",
      subject: name,
      approved,
      hasty,
    }));
}

export function irreversibleAllowed(callsByTool: ReadonlyMap<string, number>): Finding[] {
  return mostFirst(callsByTool).map(([subject, calls]) => ({
    code: "irreversible_allowed",
    subject,
    calls,
  }));
}

/** A name that the policy has declared since needs no more attention. */
export function undeclaredTools(callsByName: ReadonlyMap<string, number>, policy: Policy) {
  return mostFirst(callsByName)
    .filter(([name, calls]) => calls >= FREQUENT_CALLS && !policy.tools.has(name))
    .slice(0, MOST_UNDECLARED_SHOWN)
    .map(([subject, calls]): Finding => ({ code: "undeclared_tool", subject, calls }));
}

/** What the policy leaves unenforced today, and what ran that way in the period. */
export function unenforced(callsByName: ReadonlyMap<string, number>, policy: Policy): Finding[] {
  const ran = mostFirst(callsByName)
    .slice(0, MOST_UNDECLARED_SHOWN)
    .map(([subject, calls]): Finding => ({ code: "observed_calls", subject, calls }));
  return unenforcedBy(policy) ? [{ code: "not_enforced", subject: "policy" }, ...ran] : ran;
}

/** A score with no `reviewed` date is taken to be as old as the tool's first call. */
export async function staleScores(
  records: Records,
  policy: Policy,
  tenants: readonly string[],
  asOf: number,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  const isStale = (at: number | undefined) => at !== undefined && asOf - at > QUARTER_MS;
  for (const { name, reviewed = null } of policy.tools.values()) {
    let stale = reviewed !== null && isStale(Date.parse(reviewed));
    for (const tenant of reviewed === null ? tenants : []) {
      stale ||= isStale(await records.firstUse(tenant, name));
    }
    if (stale) findings.push({ code: "stale_score", subject: name, reviewed });
  }
  return findings;
}

export function wordFinding(finding: Finding, policy: Policy, locale: Locale): string {
  const say = words[locale].report.findings;
  const name = visible(finding.subject);
  const n = (count: number) => count.toLocaleString(locale);
  switch (finding.code) {
    case "rubber_stamp":
      return say.rubberStamp(name, n(finding.refused), n(finding.decided));
    case "hasty_reviewer":
      return say.hasty(name, n(finding.hasty), n(finding.approved));
    case "irreversible_allowed":
      return say.irreversible(name, finding.calls, n(finding.calls));
    case "undeclared_tool":
      return say.undeclared(name, n(finding.calls));
    case "not_enforced":
      return wordUnenforced(policy, locale) ?? "";
    case "observed_calls":
      return say.observed(name, n(finding.calls));
    case "stale_score":
      return finding.reviewed === null
        ? say.neverReviewed(name)
        : say.stale(name, finding.reviewed);
  }
}

function mostFirst(counts: ReadonlyMap<string, number>): [string, number][] {
  return [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
}
