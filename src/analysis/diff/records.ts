import { formatDuration } from "../../messages/format.ts";
import type { Policy } from "../../policy/policy.ts";
import { appealsOf } from "../../policy/read/appeals.ts";
import { retentionOf } from "../../policy/read/retention.ts";

/** Changes to how long actions are kept, and to how a decision can be appealed. */
export function looserRecords(before: Policy, after: Policy, tenants: readonly string[]): string[] {
  const lossesFor = (tenant: string) => [
    ...looserRetention(before, after, tenant),
    ...looserAppeals(before, after, tenant),
  ];
  const general = lossesFor("");
  const particular = tenants.flatMap((tenant) =>
    lossesFor(tenant)
      .filter((loss) => !general.includes(loss))
      .map((loss) => `${loss}, for tenant ${tenant}`),
  );
  return [...general, ...particular].map((loss) => `${loss}.`);
}

/** Longer keeps more personal data. Shorter erases, for good, what an auditor would have read. */
function looserRetention(before: Policy, after: Policy, tenant: string): string[] {
  const periodsOf = (policy: Policy) => {
    const { results = Infinity, contents = Infinity } = retentionOf(policy, tenant);
    return { results: Math.min(results, contents), contents };
  };
  const [was, now] = [periodsOf(before), periodsOf(after)];
  const change = (what: string, part: keyof typeof was) =>
    `${what} were kept ${periodText(was[part])}, and are now kept ${periodText(now[part])}`;
  return [
    ...(now.contents === was.contents ? [] : [change("Contents", "contents")]),
    // Results are never in the log, so dropping them sooner costs no evidence.
    ...(now.results > was.results ? [change("Results", "results")] : []),
  ];
}

function periodText(ms: number): string {
  return ms === Infinity ? "for ever" : `for ${formatDuration(ms, "en")}`;
}

function looserAppeals(before: Policy, after: Policy, tenant: string): string[] {
  const [was, now] = [appealsOf(before, tenant), appealsOf(after, tenant)];
  if (!was) return [];
  if (!now) return ["A decision can no longer be appealed"];
  const losses: string[] = [];
  if (now.approvers !== was.approvers) {
    losses.push(`Appeals went to ${was.approvers}, and now go to ${now.approvers}`);
  }
  if (now.within > was.within) {
    const [from, to] = [was.within, now.within].map((ms) => formatDuration(ms, "en"));
    losses.push(`The time to answer an appeal was ${from}, and is now ${to}`);
  }
  return losses;
}
