import { canSee } from "../../actions/access.ts";
import type { Action } from "../../actions/action.ts";
import type { ActionRecord } from "../../actions/record.ts";
import type { BudgetUse } from "../../operations/console-replies.ts";
import { type Actor, seesTenant } from "../../people/actor.ts";
import { agentCounter } from "../../policy/decide/charges.ts";
import { hiddenOf } from "../../policy/field.ts";
import { MASK } from "../../policy/masking.ts";
import type { Budget, Policy, Tool } from "../../policy/policy.ts";
import { budgetsFor } from "../../policy/tenant-view.ts";
import { readAction } from "../../store/actions.ts";
import { readCharged, readUse, reserving } from "../../store/budget-use.ts";
import { readClock, type Window, windowOf } from "../../store/clock.ts";
import { readAgents } from "../../store/inbox.ts";
import { keyedHash } from "../context.ts";
import type { Core } from "../core.ts";
import { chargesOf } from "../signals.ts";
import { rolesOf } from "./policy.ts";

const COUNTERS_SHOWN = 5;
/** How many counters are traced to their budget, the fullest first, before the page says so. */
const MOST_TRACED = 2000;

interface Survey {
  core: Core;
  actor: Actor;
  policy: Policy;
  budget: Budget;
  window: Window;
}

/** The fullest counters of each budget, with the figures by which the gate decides. */
export async function budgetUse(core: Core, actor: Actor): Promise<BudgetUse[]> {
  const policy = await core.policy();
  const clock = await readClock(core.database, actor.tenant);
  const uses: BudgetUse[] = [];
  for (const budget of budgetsFor(policy, actor.tenant)) {
    const tools = [...policy.tools.values()].filter((tool) => drawsOn(tool, budget));
    const roles = tools.flatMap((tool) => rolesOf(tool, actor.tenant));
    const foreign = !seesTenant(actor) && !roles.some((role) => actor.roles.includes(role));
    // A counter with one call in it, or its growth, is that call's amount.
    const hidden = budget.currency !== undefined && tools.some(hidesAmount);
    const window = windowOf(clock, core.now(), budget.window);
    const survey = { core, actor, policy, budget, window };
    const { counters, partial } =
      hidden || foreign ? { counters: [], partial: false } : await countersOf(survey, tools);
    const fullest = counters.filter(({ used }) => used > 0).sort((a, b) => b.used - a.used);
    uses.push({ ...budget, hidden, foreign, partial, counters: fullest.slice(0, COUNTERS_SHOWN) });
  }
  return uses;
}

const drawsOn = (tool: Tool, { name }: Budget) =>
  [tool, ...tool.rules].some(({ budgets }) => budgets.some((each) => each.name === name));

const hidesAmount = ({ amount }: Tool) => hiddenOf(amount.map(({ field }) => field)) !== undefined;

const hashOf = ({ core, actor }: Survey, counter: string) =>
  keyedHash(core.keyring, actor.tenant, ["counter", counter]);

type Counted = Pick<BudgetUse, "counters" | "partial">;

async function countersOf(survey: Survey, tools: readonly Tool[]): Promise<Counted> {
  const { core, actor, budget, window } = survey;
  if (budget.per !== "agent" && budget.per !== "tenant") return traced(survey, tools);
  const holders =
    budget.per === "agent" ? await readAgents(core.database, actor.tenant) : [actor.tenant];
  const counters: Counted["counters"] = [];
  for (const holder of holders) {
    const counter = hashOf(survey, agentCounter(budget, holder));
    counters.push({ holder, used: await readUse(core.database, counter, window) });
  }
  return { counters, partial: false };
}

/** The counter of a user, run or target has only a keyed hash, so a call that fell in it names it. */
async function traced(survey: Survey, tools: readonly Tool[]): Promise<Counted> {
  const { core, actor, policy, budget, window } = survey;
  const { database } = core;
  const found = new Map<string, Counted["counters"][number]>();
  let partial = false;

  async function trace(record: ActionRecord, wanted: readonly string[]): Promise<void> {
    if (record.erasedAt !== undefined) {
      partial ||= record.charges.some((each) => each.window === budget.window);
      return;
    }
    for (const { budget: name, counter } of chargesOf(policy, record)) {
      const hashed = name === budget.name ? hashOf(survey, counter) : "";
      if (!wanted.includes(hashed) || found.has(hashed)) continue;
      const action = canSee(actor, record) ? await core.view(actor, record) : undefined;
      const holder = action ? holderOf(budget, counter, action) : MASK;
      found.set(hashed, { holder, used: await readUse(database, hashed, window) });
    }
  }

  const names = tools.map(({ name }) => name);
  const charged = await readCharged(database, actor.tenant, names, {
    since: window.since,
    ofCalls: budget.currency === undefined,
    limit: MOST_TRACED,
  });
  for (const { counter, action } of charged) {
    if (found.size === COUNTERS_SHOWN) break;
    const record = await readAction(database, actor.tenant, action);
    if (record) await trace(record, [counter]);
  }
  partial ||= found.size < COUNTERS_SHOWN && charged.length === MOST_TRACED;

  let open = 0;
  for await (const record of reserving(database, actor.tenant, names, MOST_TRACED)) {
    open++;
    await trace(
      record,
      record.charges.map(({ counter }) => counter),
    );
  }
  return { counters: [...found.values()], partial: partial || open === MOST_TRACED };
}

/** Named from the plain view, because the counter's own name may be personal. */
function holderOf({ per }: Budget, counter: string, action: Action): string {
  if (counter.endsWith(` none ${JSON.stringify(action.agent)}`)) return action.agent;
  if (per === "run") return `${action.agent} · ${action.run}`;
  if (per === "user") return action.user ?? action.agent;
  return action.targets.find((target) => counter.endsWith(JSON.stringify(target))) ?? MASK;
}
