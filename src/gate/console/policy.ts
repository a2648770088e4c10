import { formatMoney } from "../../messages/format.ts";
import { readerFor } from "../../messages/reader.ts";
import type { Asking, PolicyTable } from "../../operations/console-replies.ts";
import type { Actor } from "../../people/actor.ts";
import { route, settingsFor } from "../../policy/decide/routing.ts";
import type { Locale } from "../../policy/locale.ts";
import type { Budget, Tool } from "../../policy/policy.ts";
import type { Condition, Rule } from "../../policy/rule.ts";
import { rulesFor } from "../../policy/tenant-view.ts";
import type { Core } from "../core.ts";

type ToolRow = PolicyTable["tools"][number];
type RuleRow = ToolRow["rules"][number];

const names = (budgets: readonly Budget[]) => budgets.map(({ name }) => name);

/** The active policy as this tenant meets it. */
export async function policyTable(core: Core, actor: Actor): Promise<PolicyTable> {
  const policy = await core.policy();
  const { locale } = readerFor(actor, policy);
  const roles = new Set([...policy.tools.values()].flatMap((tool) => rolesOf(tool, actor.tenant)));
  if (policy.administration) roles.add(policy.administration.approvers);
  const tools = [...policy.tools.values()].map((tool): ToolRow => {
    const own = settingsFor(tool, actor.tenant);
    const rules = rulesFor(tool, actor.tenant);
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
  return {
    hash: policy.hash,
    administration: policy.administration,
    roles: [...roles].sort(),
    tools,
  };
}

/** Every role to which some call of the tool can be routed. */
export function rolesOf(tool: Tool, tenant: string): string[] {
  return [settingsFor(tool, tenant), ...rulesFor(tool, tenant).map(({ routing }) => routing)]
    .flatMap(({ approvers, escalate }) => [approvers, escalate?.to])
    .filter((role) => role !== undefined);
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
