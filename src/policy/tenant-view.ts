import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { isMet } from "./decide/condition.ts";
import { MASK } from "./masking.ts";
import type { Budget, Policy, Tool } from "./policy.ts";
import type { Condition, Rule } from "./rule.ts";

// Tenants share one policy, and each may read only what applies to it.

const HIDDEN_EXPRESSION = "an expression on the tenant";

const isOnTenant = ({ subject }: Condition) => subject.kind === "tenant";
const celReadsTenant = ({ cel }: Rule) => cel?.variables.includes("tenant") ?? false;
const readsTenant = (rule: Rule) => rule.conditions.some(isOnTenant) || celReadsTenant(rule);

/** False if no call of this tenant can match it. */
export function appliesTo(tenant: string, rule: Rule): boolean {
  const meets = (test: Condition) =>
    isMet(test, [{ kind: "scalar", value: tenant }], rule.verdict === "allow");
  if (!rule.conditions.filter(isOnTenant).every(meets)) return false;
  // In CEL, false && x is false even where x is unknown.
  return !celReadsTenant(rule) || rule.cel?.run({ tenant }) !== false;
}

/** For a reader to whom the rule applies, its tests on the tenant are settled, and name others. */
export function withoutTenants(rule: Rule): Rule {
  if (!readsTenant(rule)) return rule;
  const conditions = rule.conditions.filter((condition) => !isOnTenant(condition));
  const cel =
    rule.cel && celReadsTenant(rule) ? { ...rule.cel, text: HIDDEN_EXPRESSION } : rule.cel;
  const texts = [...conditions.map(({ text }) => text), ...(cel ? [cel.text] : [])];
  return { ...rule, conditions, cel, text: texts.join(" and ") || "always" };
}

export function rulesFor(tool: Tool, tenant: string): Rule[] {
  return tool.rules.filter((rule) => appliesTo(tenant, rule)).map(withoutTenants);
}

export function budgetsFor(policy: Policy, tenant: string): Budget[] {
  const tools = [...policy.tools.values(), ...(policy.unlisted ? [policy.unlisted] : [])];
  const holders = tools.flatMap((tool) => [tool, ...rulesFor(tool, tenant)]);
  const used = new Set(holders.flatMap(({ budgets }) => budgets.map(({ name }) => name)));
  return [...policy.budgets.values()].filter(({ name }) => used.has(name));
}

/** Whether a condition that 0.1.0 stored with a decision may hold another tenant's name. */
export function mayNameTenants(condition: string, own: string): boolean {
  const parts = condition.split(" and ");
  const harmless = [HIDDEN_EXPRESSION, `tenant equals ${own}`];
  return parts.some((part) => !harmless.includes(part) && /(?<![\w.])tenant\b/.test(part));
}

/** Whether the document may say something of a tenant other than this one. */
export function isShared(policy: Policy, tenant: string): boolean {
  if ([...policy.tenants.keys()].some((name) => name !== tenant)) return true;
  return [...policy.tools.values()].some(({ rules }) => rules.some(readsTenant));
}

/** The document with only what applies to one tenant. It compiles, and its rules keep their ids. */
export function excerptFor(policy: Policy, tenant: string): JsonObject {
  const excerpt = structuredClone(policy.document);
  const mapAt = (value: Json | undefined) => (isJsonObject(value) ? value : {});
  const only = (value: Json | undefined, names: readonly string[]) =>
    Object.fromEntries(Object.entries(mapAt(value)).filter(([name]) => names.includes(name)));
  for (const [name, value] of Object.entries(mapAt(excerpt.tools))) {
    const tool = mapAt(value);
    const written = tool.rules;
    if (!Array.isArray(written)) continue;
    tool.rules = (policy.tools.get(name)?.rules ?? []).flatMap((rule, index) => {
      if (!appliesTo(tenant, rule)) return [];
      const own = mapAt(written[index]);
      const tests = mapAt(own.if);
      if (rule.conditions.some(isOnTenant)) tests.tenant = { equals: tenant };
      if (celReadsTenant(rule)) tests.cel = `tenant != "${MASK}"`;
      return [{ ...own, name: rule.id }];
    });
  }
  const ofClasses = [...policy.classes.values()].flatMap(({ budgets }) => budgets);
  const budgets = [...budgetsFor(policy, tenant), ...ofClasses].map(({ name }) => name);
  if (excerpt.budgets) excerpt.budgets = only(excerpt.budgets, budgets);
  if (excerpt.tenants) excerpt.tenants = only(excerpt.tenants, [tenant]);
  return excerpt;
}
