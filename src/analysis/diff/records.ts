import type { Policy } from "../../policy/policy.ts";
import { appealsOf } from "../../policy/read/appeals.ts";
import { retentionOf } from "../../policy/read/retention.ts";
import type { Say } from "./wording.ts";

/** Changes to how long actions are kept, and to how a decision can be appealed. */
export function looserRecords(
  before: Policy,
  after: Policy,
  tenants: readonly string[],
  say: Say,
): string[] {
  const lossesFor = (tenant: string) => [
    ...looserRetention(before, after, tenant, say),
    ...looserAppeals(before, after, tenant, say),
  ];
  const general = lossesFor("");
  const particular = tenants.flatMap((tenant) =>
    lossesFor(tenant)
      .filter((loss) => !general.includes(loss))
      .map((loss) => `${loss},${say.forTenant(tenant)}`),
  );
  return [...general, ...particular].map((loss) => `${loss}.`);
}

/** Longer keeps more personal data. Shorter erases, for good, what an auditor would have read. */
function looserRetention(before: Policy, after: Policy, tenant: string, say: Say): string[] {
  const periodsOf = (policy: Policy) => {
    const { results = Infinity, contents = Infinity } = retentionOf(policy, tenant);
    return { results: Math.min(results, contents), contents };
  };
  const [was, now] = [periodsOf(before), periodsOf(after)];
  const period = (ms: number) => say.period(ms === Infinity ? undefined : say.duration(ms));
  const change = (part: keyof typeof was) => say[part](period(was[part]), period(now[part]));
  return [
    ...(now.contents === was.contents ? [] : [change("contents")]),
    // Results are never in the log, so dropping them sooner costs no evidence.
    ...(now.results > was.results ? [change("results")] : []),
  ];
}

function looserAppeals(before: Policy, after: Policy, tenant: string, say: Say): string[] {
  const [was, now] = [appealsOf(before, tenant), appealsOf(after, tenant)];
  if (!was) return [];
  if (!now) return [say.noAppeals];
  const losses: string[] = [];
  if (now.approvers !== was.approvers) {
    losses.push(say.appealsTo(was.approvers, now.approvers));
  }
  if (now.within > was.within) {
    losses.push(say.appealsTime(say.duration(was.within), say.duration(now.within)));
  }
  return losses;
}
