import { canSee } from "../../actions/access.ts";
import type { Action } from "../../actions/action.ts";
import { formatMoney } from "../../messages/format.ts";
import { readerFor } from "../../messages/reader.ts";
import type { Asking, BudgetUse, PolicyTable } from "../../operations/console-replies.ts";
import type { Actor } from "../../people/actor.ts";
import { route, settingsFor } from "../../policy/decide/routing.ts";
import { hiddenOf } from "../../policy/field.ts";
import type { Locale } from "../../policy/locale.ts";
import { MASK } from "../../policy/masking.ts";
import type { Budget, Tool } from "../../policy/policy.ts";
import type { Condition, Rule } from "../../policy/rule.ts";
import { budgetsFor, rulesFor } from "../../policy/tenant-view.ts";
import { readUse } from "../../store/budget-use.ts";
import { readClock, windowOf } from "../../store/clock.ts";
import { latestCalls } from "../../store/inbox.ts";
import { keyedHash } from "../context.ts";
import type { Core } from "../core.ts";
import { chargesOf } from "../signals.ts";

const CALLS_PER_TOOL = 100;
const COUNTERS_SHOWN = 5;

type ToolRow = PolicyTable["tools"][number];
type RuleRow = ToolRow["rules"][number];

const names = (budgets: readonly Budget[]) => budgets.map(({ name }) => name);

/** The active policy as this tenant meets it. */
export async function policyTable(core: Core, actor: Actor): Promise<PolicyTable> {
  const policy = await core.policy();
  const { locale } = readerFor(actor, policy);
  const roles = new Set<string>();
  const tools = [...policy.tools.values()].map((tool): ToolRow => {
    const own = settingsFor(tool, actor.tenant);
    const rules = rulesFor(tool, actor.tenant);
    for (const { approvers, escalate } of [own, ...rules.map(({ routing }) => routing)]) {
      for (const role of [approvers, escalate?.to]) if (role) roles.add(role);
    }
    return {
      ...{ name: tool.name, class: tool.class, risk: tool.risk, standing: tool.standing },
      asking: askingOf(tool, actor.tenant, []),
      copilot: own.mode === "copilot",
      otherwise: otherwise(tool),
      observe: tool.observe,
      budgets: names(tool.budgets),
      rules: rules.map((rule) => ruleRow(tool, actor.tenant, rule, locale)),
    };
  });
  return { hash: policy.hash, roles: [...roles].sort(), tools };
}

function otherwise({ decision, score, budgets }: Tool): ToolRow["otherwise"] {
  if (decision) return decision;
  if (score < 2 && budgets.some(({ cap }) => !cap)) return "allowance";
  return score === 0 ? "allow" : "ask";
}

/** From the function that routes calls, so that the page cannot tell it otherwise. */
function askingOf(tool: Tool, tenant: string, matched: readonly Rule[]): Asking {
  const { seats, timeout, escalate, mode } = route(tool, tenant, matched, []);
  const roles = seats.map(({ role }) => role);
  const count = (role: string) => ({ role, people: roles.filter((each) => each === role).length });
  // A seat that a rule names is never filled from the role escalated to.
  const escalates = seats.some(({ named }) => !named);
  return {
    seats: [...new Set(roles)].map(count),
    timeout,
    escalate: escalates ? escalate : undefined,
    suggests: mode === "suggest",
  };
}

function ruleRow(tool: Tool, tenant: string, rule: Rule, locale: Locale): RuleRow {
  const { id, verdict, reason, routing, cel } = rule;
  const conditions = rule.conditions.map((condition) => conditionRow(condition, locale));
  if (cel) conditions.push({ subject: "", test: "cel", operand: cel.text });
  const mode = routing.mode ?? settingsFor(tool, tenant).mode;
  return {
    ...{ id, verdict, reason, conditions, budgets: names(rule.budgets) },
    asking: verdict === "ask" ? askingOf(tool, tenant, [rule]) : undefined,
    copilot: verdict === "allow" && mode === "copilot",
  };
}

function conditionRow(condition: Condition, locale: Locale): RuleRow["conditions"][number] {
  const { subject, currency, text } = condition;
  const test = condition.test === "ref" ? condition.relation : condition.test;
  const row = { subject: subject.name, test };
  if (condition.test === "present") {
    return { ...row, test: condition.operand ? "present" : "absent", operand: "" };
  }
  if (
    currency &&
    !subject.hidden &&
    test !== "maxCount" &&
    "operand" in condition &&
    typeof condition.operand === "number"
  ) {
    return { ...row, operand: formatMoney({ minor: condition.operand, currency }, locale) };
  }
  return { ...row, operand: text.slice(`${subject.name} ${test} `.length) };
}

/** Counters are kept under keyed hashes, so they are found through the calls that fell in them. */
export async function budgetUse(core: Core, actor: Actor): Promise<BudgetUse[]> {
  const { database, keyring } = core;
  const policy = await core.policy();
  const uses = new Map<string, BudgetUse>();
  const hidden = new Set([...policy.tools.values()].flatMap(sumsOfHiddenAmounts));
  for (const budget of budgetsFor(policy, actor.tenant)) {
    uses.set(budget.name, { ...budget, hidden: hidden.has(budget.name), counters: [] });
  }
  const seen = new Set<string>();
  const clock = await readClock(database, actor.tenant);
  for (const { name: tool, budgets, rules } of policy.tools.values()) {
    if (budgets.length === 0 && rules.every((rule) => rule.budgets.length === 0)) continue;
    for await (const record of latestCalls(database, actor.tenant, tool, CALLS_PER_TOOL)) {
      if (!canSee(actor, record)) continue;
      for (const { budget, counter, window } of chargesOf(policy, record).slice(
        0,
        CALLS_PER_TOOL,
      )) {
        const use = uses.get(budget);
        if (!use || use.hidden || seen.has(counter)) continue;
        seen.add(counter);
        const hashed = keyedHash(keyring, actor.tenant, ["counter", counter]);
        const used = await readUse(database, hashed, windowOf(clock, core.now(), window));
        if (used === 0) continue;
        use.counters.push({ holder: holderOf(use, counter, await core.view(actor, record)), used });
      }
    }
  }
  return [...uses.values()].map((use) => ({
    ...use,
    counters: use.counters.sort((a, b) => b.used - a.used).slice(0, COUNTERS_SHOWN),
  }));
}

/** A counter with one call in it, or its growth, is that call's amount. */
function sumsOfHiddenAmounts(tool: Tool): string[] {
  if (!hiddenOf(tool.amount.map(({ field }) => field))) return [];
  const budgets = [tool, ...tool.rules].flatMap((holder) => holder.budgets);
  return names(budgets.filter(({ currency }) => currency !== undefined));
}

/** Named from the plain view, because the counter's own name may be personal. */
function holderOf({ per }: BudgetUse, counter: string, action: Action): string {
  if (per === "tenant") return action.tenant;
  if (counter.endsWith(` none ${JSON.stringify(action.agent)}`)) return action.agent;
  if (per !== "target") return action[per] ?? action.agent;
  return action.targets.find((target) => counter.endsWith(JSON.stringify(target))) ?? MASK;
}
