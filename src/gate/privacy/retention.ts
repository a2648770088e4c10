import { hasOpenAppeal, isEmptied } from "../../actions/appeal-record.ts";
import type { Context } from "../../actions/context.ts";
import { dropResult, erase } from "../../actions/erase.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { isOpen } from "../../actions/state.ts";
import { system } from "../../people/actor.ts";
import { type Retention, retentionOf } from "../../policy/read/retention.ts";
import { readTenants } from "../../store/audit-log.ts";
import { readClocks, timeBefore } from "../../store/clock.ts";
import {
  raiseWatermark,
  readEveryAction,
  readWatermark,
  reclaimSpace,
} from "../../store/erasure.ts";
import type { Core } from "../core.ts";

const ACTIONS_PER_COMMIT = 100;
/** An erasure cannot be undone, so time that the clock jumped over counts only once it has stood. */
const TRUST_CLOCK_AFTER_MS = 86_400_000;

/** How many actions lost their result, and how many all their contents. */
export type Expired = Record<keyof Retention, number>;

interface Treatment {
  isDue(action: ActionRecord): boolean;
  apply(context: Context, action: ActionRecord): void;
}

const treatments: Record<keyof Retention, Treatment> = {
  contents: {
    isDue: (action) => !isEmptied(action),
    apply: (context, action) => erase(context, action, "retention"),
  },
  results: { isDue: (action) => action.result !== undefined, apply: dropResult },
};

/** Someone still has to act on it, and needs its contents to do so. */
function isInUse(action: ActionRecord): boolean {
  return isOpen(action.state) || action.state === "unknown" || hasOpenAppeal(action);
}

/** Erases what has outlived the policy's retention periods. Several nodes may do so at once. */
export async function applyRetention(
  core: Core,
  { dryRun = false, vacuum = false } = {},
): Promise<Expired> {
  const { database, policies, now } = core;
  const policy = await policies.active();
  // An action whose deadline has passed is no longer in use, even if nobody has looked at it since.
  await core.sweep();
  const clocks = await readClocks(database);
  const expired = { contents: 0, results: 0 };
  for (const tenant of await readTenants(database)) {
    // A dry run leaves the results that would have gone with the contents, and must not count them.
    let after = -Infinity;
    for (const kind of ["contents", "results"] as const) {
      const period = retentionOf(policy, tenant)[kind];
      if (period === undefined) continue;
      const cutoff =
        timeBefore(clocks.get(tenant), now(), TRUST_CLOCK_AFTER_MS) + TRUST_CLOCK_AFTER_MS - period;
      expired[kind] += await expire(core, { tenant, kind, after, cutoff, dryRun });
      if (dryRun) after = cutoff;
    }
  }
  if (vacuum && !dryRun) await reclaimSpace(database);
  return expired;
}

/** One kind of treatment, for a tenant's actions proposed after `after` and up to `cutoff`. */
interface Pass {
  tenant: string;
  kind: keyof Retention;
  after: number;
  cutoff: number;
  dryRun: boolean;
}

async function expire(core: Core, pass: Pass): Promise<number> {
  const { tenant, kind, after, cutoff, dryRun } = pass;
  const { database } = core;
  const { isDue, apply } = treatments[kind];
  const actor = { ...system(tenant), roles: ["admin"] };
  const treat = (id: string) =>
    core.write({
      actor,
      name: "retention",
      action: id,
      dryRun: dryRun,
      run(context): "treated" | "done already" | "in use" {
        const action = context.draft.action(id);
        if (action === undefined || !isDue(action)) return "done already";
        if (isInUse(action)) return "in use";
        apply(context, action);
        return "treated";
      },
    });

  const page: string[] = [];
  let treated = 0;
  // An appeal may be filed between the read and the write. The next pass must then come back to it.
  let overtaken = false;
  const flush = async () => {
    const done = await Promise.all(page.splice(0).map(treat));
    treated += done.filter((outcome) => outcome === "treated").length;
    overtaken ||= done.includes("in use");
  };
  const from = await readWatermark(database, tenant, kind);
  let finished = from;
  let heldBack = false;
  for await (const action of readEveryAction(database, tenant, from)) {
    if (action.createdAt > cutoff) break;
    if (action.createdAt <= after) continue;
    heldBack ||= isInUse(action);
    if (!heldBack) finished = action.seq;
    if (isDue(action) && !isInUse(action) && page.push(action.id) === ACTIONS_PER_COMMIT)
      await flush();
  }
  await flush();
  if (finished > from && !overtaken && !dryRun)
    await raiseWatermark(database, tenant, kind, finished);
  return treated;
}
