import type { ActionRecord } from "../../actions/record.ts";
import type { Period, Ruling } from "../../gate/records.ts";
import { isoTime } from "../../messages/view.ts";
import type { Policy } from "../../policy/policy.ts";
import { Group, Groups, noOutcomes } from "./group.ts";
import { DAY_MS } from "./period.ts";
import { Reviewer, waitOf } from "./reviewer.ts";
import type { Outcome, Outcomes, Report } from "./shape.ts";

const MOST_POINTS = 31;
const WAIT_BANDS = [10_000, 60_000, 600_000, 3_600_000, 14_400_000, null];

/** A model can make up any number of tool names, of any length. */
const MOST_UNDECLARED = 2000;
const LONGEST_NAME = 100;

/** Totals a period's history as it streams past. It keeps no action, and nothing from inside one. */
export class Survey {
  readonly total = new Group();
  readonly tools = new Groups();
  readonly classes = new Groups();
  readonly tenants = new Groups();
  readonly queues = new Groups();
  readonly reviewers = new Map<string, Reviewer>();
  readonly waits = WAIT_BANDS.map((below) => ({ below, decisions: 0 }));
  readonly trend: Report["trend"];
  /** By tool: the calls that ran unattended although the model called them irreversible. */
  readonly irreversible = new Map<string, number>();
  readonly undeclared = new Map<string, number>();
  readonly observed = new Map<string, number>();
  readonly #policy: Policy;
  readonly #firstDay: number;
  readonly #nameTenants: boolean;

  /** With `nameTenants`, a queue's name says whose it is. */
  constructor(policy: Policy, { since, until }: Period, nameTenants: boolean) {
    this.#policy = policy;
    this.#nameTenants = nameTenants;
    this.#firstDay = Math.floor(since / DAY_MS);
    const span = Math.ceil(until / DAY_MS) - this.#firstDay;
    const days = span <= MOST_POINTS ? 1 : 7 * Math.ceil(span / 7 / MOST_POINTS);
    const points = Array.from({ length: Math.ceil(span / days) }, (_, index) => ({
      start: isoTime((this.#firstDay + index * days) * DAY_MS),
      ...noOutcomes(),
    }));
    this.trend = { days, points };
  }

  /** A call without a record ran unattended. */
  addCall(tenant: string, tool: string, record: ActionRecord | undefined): void {
    const asked = record?.askedAt !== undefined;
    const basis = record?.basis;
    const observed = basis?.code === "observed";
    const unasked = observed ? "observed" : basis?.code === "standing" ? "covered" : "allowed";
    const verdict = asked ? "asked" : record?.state === "blocked" ? "blocked" : unasked;
    const unlisted = basis?.code === "unlisted" && basis.argument === undefined;
    const undeclared = unlisted || basis?.code === "undeclared_tool";
    if (undeclared) countName(this.undeclared, tool);
    if (observed) countName(this.observed, tool);
    if (verdict === unasked && !observed && record?.irreversible) {
      this.irreversible.set(tool, (this.irreversible.get(tool) ?? 0) + 1);
    }
    const known = this.#policy.tools.has(tool) || record?.class !== undefined || !record;
    for (const group of this.#groupsOf(tenant, known ? tool : undefined, record)) {
      group.calls[verdict]++;
    }
  }

  addRuling(ruling: Ruling): void {
    const { at, event, actor, record } = ruling;
    const wait = waitOf(ruling);
    if (event !== "action.expired") this.reviewer(actor).add(ruling);
    const outcome = outcomeOf(ruling);
    if (!outcome) return;
    for (const group of this.#groupsOf(record.tenant, record.tool, record)) {
      group.settle(outcome, wait);
    }
    const index = Math.floor((Math.floor(at / DAY_MS) - this.#firstDay) / this.trend.days);
    const point: Outcomes | undefined = this.trend.points[index];
    if (point) point[outcome]++;
    const band = this.waits.find(({ below }) => wait < (below ?? Infinity));
    if (band && outcome !== "expired") band.decisions++;
  }

  reviewer(id: string): Reviewer {
    const reviewer = this.reviewers.get(id) ?? new Reviewer();
    this.reviewers.set(id, reviewer);
    return reviewer;
  }

  #groupsOf(tenant: string, tool: string | undefined, record: ActionRecord | undefined): Group[] {
    const groups = [this.total, this.tenants.of(tenant)];
    if (tool === undefined) return groups;
    groups.push(this.tools.of(tool));
    // Today's class first, so that all of a tool's calls fall in one.
    const toolClass = this.#policy.tools.get(tool)?.class ?? record?.class;
    if (toolClass !== undefined) groups.push(this.classes.of(toolClass));
    if (record?.askedAt === undefined) return groups;
    const roles = [...new Set(record.routing?.seats.map(({ role }) => role))].sort().join(" + ");
    return [...groups, this.queues.of(this.#nameTenants ? `${roles} (${tenant})` : roles)];
  }
}

/** When the table is full the rarer half goes, so a count may fall short but never runs over. */
function countName(counts: Map<string, number>, tool: string): void {
  const name = tool.slice(0, LONGEST_NAME);
  counts.set(name, (counts.get(name) ?? 0) + 1);
  if (counts.size <= MOST_UNDECLARED) return;
  const rarest = [...counts].sort((a, b) => a[1] - b[1]).slice(0, MOST_UNDECLARED / 2);
  for (const [rare] of rarest) counts.delete(rare);
}

/** Undefined for a step that leaves the ask open, and for an approval that nobody came to claim. */
function outcomeOf({ event, record }: Ruling): Outcome | undefined {
  if (event === "action.rejected") return "rejected";
  if (event === "action.expired") return record.approvedAt === undefined ? "expired" : undefined;
  if (event !== "action.approved" && event !== "action.handled") return undefined;
  return record.revision > 1 ? "edited" : "approved";
}
