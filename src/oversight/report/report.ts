import type { Core } from "../../gate/core.ts";
import type { Period, Records } from "../../gate/records.ts";
import { isoTime } from "../../messages/view.ts";
import type { Locale } from "../../policy/locale.ts";
import * as findings from "./findings.ts";
import type { Report, ReviewerRow } from "./shape.ts";
import { Survey } from "./survey.ts";

const MOST_INCIDENTS = 100;

export interface ReportOptions {
  tenants: readonly string[];
  period: Period;
  /** The language of the flags' messages. */
  locale?: Locale | undefined;
  /** Name reviewers by their opaque ids. */
  anonymous?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

/** Says whether the queue is real oversight. It holds counts and names, and no call's contents. */
export async function buildReport(core: Core, options: ReportOptions): Promise<Report> {
  const { tenants, period, locale = "en", signal } = options;
  const { records } = core;
  const policy = await core.policy();
  const survey = new Survey(policy, period, tenants.length > 1);
  for (const tenant of tenants) {
    await core.sweep(tenant);
    const stretch = await records.stretch(tenant, period);
    for await (const { tool, record } of records.proposed(stretch)) {
      signal?.throwIfAborted();
      survey.addCall(tenant, tool, record);
    }
    for await (const ruling of records.rulings(stretch)) {
      signal?.throwIfAborted();
      survey.addRuling(ruling);
    }
  }
  const drills = await countDrills(records, options, survey);
  const reviewers = await reviewerRows(records, options, survey);
  const queues = survey.queues.rows();
  const found = [
    ...findings.unenforced(survey.observed, policy),
    ...findings.rubberStamps(queues),
    ...findings.hastyReviewers(reviewers),
    ...findings.irreversibleAllowed(survey.irreversible),
    ...findings.undeclaredTools(survey.undeclared, policy),
    ...(await findings.staleScores(records, policy, tenants, period.until)),
  ];
  return {
    since: isoTime(period.since),
    until: isoTime(period.until),
    total: survey.total.row(""),
    tools: survey.tools.rows(),
    classes: survey.classes.rows(),
    tenants: survey.tenants.rows(),
    queues,
    reviewers,
    trend: survey.trend,
    waits: survey.waits,
    drills,
    incidents: await listIncidents(records, options),
    flags: found.map((finding) => ({
      ...finding,
      message: findings.wordFinding(finding, policy, locale),
    })),
  };
}

/** A drill that still waits is left out, since a count of those would warn the reviewers. */
async function countDrills(records: Records, { tenants, period }: ReportOptions, survey: Survey) {
  const counts = { caught: 0, missed: 0, expired: 0 };
  for (const tenant of tenants) {
    for await (const { createdAt, drill } of records.drills(tenant)) {
      if (createdAt < period.since) break;
      const { result = "withdrawn", decidedBy } = drill ?? {};
      if (createdAt >= period.until || result === "withdrawn") continue;
      counts[result]++;
      if (decidedBy && result !== "expired") survey.reviewer(decidedBy).drills[result]++;
    }
  }
  const decided = counts.caught + counts.missed;
  return { ...counts, catchRate: decided > 0 ? counts.caught / decided : null };
}

async function reviewerRows(records: Records, { anonymous }: ReportOptions, survey: Survey) {
  const rows: ReviewerRow[] = [];
  for (const [id, reviewer] of survey.reviewers) {
    rows.push(reviewer.row(anonymous ? id : await records.personName(id)));
  }
  const decisions = ({ approved, edited, rejected }: ReviewerRow) => approved + edited + rejected;
  return rows.sort((a, b) => decisions(b) - decisions(a) || a.name.localeCompare(b.name));
}

async function listIncidents(records: Records, { tenants, period }: ReportOptions) {
  const incidents: Report["incidents"] = { count: 0, items: [] };
  const { items } = incidents;
  for (const tenant of tenants) {
    let listed = 0;
    for await (const { id, tool, askedAt, incidentAt } of records.incidents(tenant, period)) {
      incidents.count++;
      if (listed++ >= MOST_INCIDENTS) continue;
      const markedAt = isoTime(incidentAt ?? 0);
      items.push({ action: id, tool, unattended: askedAt === undefined, markedAt });
    }
    items.sort((a, b) => b.markedAt.localeCompare(a.markedAt)).splice(MOST_INCIDENTS);
  }
  return incidents;
}
