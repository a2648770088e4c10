import type { ActionRecord } from "../actions/record.ts";
import { isOpen } from "../actions/state.ts";
import type { Signal } from "../messages/signals.ts";
import { assess } from "../policy/decide/assess.ts";
import type { Charge } from "../policy/decision.ts";
import { hiddenOf } from "../policy/field.ts";
import { byLookup } from "../policy/lookup.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import type { Policy } from "../policy/policy.ts";
import { readUse } from "../store/budget-use.ts";
import { readClock, windowOf } from "../store/clock.ts";
import { hasReached, readOnTarget, readPaidAmounts } from "../store/history.ts";
import { unsealed } from "../store/sealing.ts";
import { keyedHash } from "./context.ts";
import type { Core } from "./core.ts";

export type { Signal };

const MONTH_MS = 30 * 86_400_000;
const FEWEST_AMOUNTS = 5;
const UNUSUAL_MULTIPLE = 3;
const MANY_REPEATS = 3;
const LOW_CONFIDENCE = 0.6;
const NEARLY_SPENT = 0.8;
const MOST_TARGETS = 20;
const MOST_RECIPIENTS = 200;
const MOST_RELATED = 50;

/** What a reviewer should know from history before deciding, flagged signals first. */
export async function signalsFor(core: Core, stored: ActionRecord): Promise<Signal[]> {
  if (stored.change) return [];
  const record = unsealed(core.keyring, stored);
  const policy = await core.policies.active();
  const tool = toolFor(await core.policies.read(record.policy), record);
  const amountHidden = hiddenOf(tool?.amount.map(({ field }) => field) ?? []) !== undefined;
  const siblings = [...policy.tools.values()].filter((each) => each.class === record.class);
  const tools = [...new Set([record.tool, ...siblings.map(({ name }) => name)])];
  const found = await Promise.all([
    unusualAmount(core, record, amountHidden),
    related(core, record, tools),
    newRecipients(core, record, tools),
    lowConfidence(record),
    budgets(core, record, policy, amountHidden),
  ]);
  return found.flat().sort((a, b) => Number(b.flagged) - Number(a.flagged));
}

/** Whether approving takes more than one click. */
export function needsActiveAcceptance(record: ActionRecord, signals: readonly Signal[]): boolean {
  return (record.routing?.seats.length ?? 0) > 1 || signals.some(({ flagged }) => flagged);
}

async function unusualAmount(core: Core, record: ActionRecord, hidden: boolean): Promise<Signal[]> {
  if (!record.amount) return [];
  const { minor, currency } = record.amount;
  const paid = (await readPaidAmounts(core.database, record, currency)).sort((a, b) => a - b);
  const rank = (share: number) => paid[Math.ceil(paid.length * share) - 1] ?? 0;
  const median = rank(0.5);
  if (paid.length < FEWEST_AMOUNTS || median === 0 || minor < median * UNUSUAL_MULTIPLE) return [];
  const usual = { amount: { minor: median, currency }, times: Math.floor(minor / median) };
  // Small calls pull the median down. Flagging every ask would teach people to ignore the flag.
  const flagged = minor > rank(0.95);
  return [{ code: "unusual_amount", flagged, usual: hidden ? undefined : usual }];
}

async function related(core: Core, record: ActionRecord, tools: string[]): Promise<Signal[]> {
  const targeted = record.marks.length > 0;
  const marks = targeted ? record.marks.slice(0, MOST_TARGETS) : [record.fingerprint];
  const query = { tools, since: core.now() - MONTH_MS, limit: MOST_RELATED };
  const byId = new Map<string, ActionRecord>();
  for (const mark of marks) {
    for (const other of await readOnTarget(core.database, mark, query)) {
      // An edit leaves the marks of the earlier revision behind.
      const current = other.marks.includes(mark) || other.fingerprint === mark;
      if (current && other.id !== record.id) byId.set(other.id, other);
    }
  }
  const others = [...byId.values()];
  const signals: Signal[] = [];

  const rejected = others.find(({ ending }) => ending?.code === "rejected");
  if (rejected) signals.push({ code: "recent_rejection", flagged: true, action: rejected.id });

  const ran = ({ state }: ActionRecord) => ["succeeded", "handled", "unknown"].includes(state);
  const live = others.filter((other) => ran(other) || isOpen(other.state));
  const twins = live.filter(
    ({ fingerprint, run, agent }) =>
      fingerprint === record.fingerprint &&
      (run === undefined || run !== record.run || agent !== record.agent),
  );
  const twin = twins.find(ran) ?? twins[0];
  if (twin) signals.push({ code: "duplicate", flagged: true, ran: ran(twin), action: twin.id });

  if (targeted && live[0]) {
    const count = live.length;
    const action = live[0].id;
    signals.push({ code: "repeat_target", flagged: count >= MANY_REPEATS, count, action });
  }
  return signals;
}

/** Email addresses, or whoever a payment goes to. */
async function newRecipients(core: Core, record: ActionRecord, tools: string[]): Promise<Signal[]> {
  const payees = record.amount ? record.targets : [];
  const recipients = [...new Set([...record.recipients, ...payees])];
  let count = 0;
  for (const recipient of recipients.slice(0, MOST_RECIPIENTS)) {
    const mark = keyedHash(core.keyring, record.tenant, ["subject", recipient]);
    if (!(await hasReached(core.database, mark, tools))) count++;
  }
  return count === 0 ? [] : [{ code: "new_recipient", flagged: false, count }];
}

function lowConfidence({ confidence }: ActionRecord): Signal[] {
  if (confidence === undefined || confidence >= LOW_CONFIDENCE) return [];
  return [{ code: "low_confidence", flagged: true, percent: Math.round(confidence * 100) }];
}

/** Every budget's counter that the call falls in, under this policy. */
export function chargesOf(policy: Policy, record: ActionRecord): readonly Charge[] {
  const paths = record.paths && byLookup(record.paths);
  const assessment = assess(policy, {
    ...record,
    paths,
    origins: undefined,
    userRoles: [],
    protectedPaths: [],
  });
  return assessment.valid ? assessment.charges : [];
}

async function budgets(core: Core, record: ActionRecord, policy: Policy, hidden: boolean) {
  const signals = new Map<string, Signal>();
  const clock = await readClock(core.database, record.tenant);
  for (const charge of chargesOf(policy, record).slice(0, MOST_RECIPIENTS)) {
    const { budget, cap, limit } = charge;
    const counter = keyedHash(core.keyring, record.tenant, ["counter", charge.counter]);
    const used = await readUse(core.database, counter, windowOf(clock, core.now(), charge.window));
    // An approved call counts against a cap, and never against an allowance.
    const total = used + (cap && record.state === "pending" ? charge.units : 0);
    if (limit === 0 || total < limit * NEARLY_SPENT) continue;
    const percent = hidden ? undefined : Math.floor((total * 100) / limit);
    signals.set(budget, { code: "budget_nearly_spent", flagged: cap, budget, cap, percent });
  }
  return [...signals.values()];
}
