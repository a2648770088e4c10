import { disjoint, implies, premiseOf } from "../../policy/compile/implies.ts";
import { routingDefaults, settingsFor } from "../../policy/decide/routing.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { type Opening, openingsOf } from "../exposure/openings.ts";
import { lacking } from "./budgets.ts";
import type { Say } from "./wording.ts";

const conditionsOf = ({ rule }: Opening) => rule?.conditions ?? [];

/** Each way to run unattended must lie within an old one, and keep its budgets and its watch. */
export function looserAllowing(
  before: Tool,
  after: Tool,
  tenants: readonly string[],
  say: Say,
): string[] {
  const earlier = openingsOf(before);
  return openingsOf(after).flatMap((opening) => {
    const premise = { conditions: conditionsOf(opening) };
    const [least] = earlier
      .filter(({ rule }) => !rule || implies(premise, rule))
      .map((old) => lossesFrom(old, opening, tenants, say))
      .sort((a, b) => a.length - b.length);
    const { rule } = opening;
    const name = rule ? say.rule(rule.id, say.condition(rule)) : say.byScore;
    if (least) return least.map((loss) => `${name} ${loss}.`);
    if (!rule) return [say.unmatched];
    const old = earlier.find((other) => other.rule?.id === rule.id)?.rule;
    const was = old ? say.itWas(say.condition(old)) : say.noEarlier;
    const condition = rule.conditions.length > 0 ? say.condition(rule) : undefined;
    return [`${say.allows(rule.id, condition)} ${was}`];
  });
}

function lossesFrom(
  old: Opening,
  opening: Opening,
  tenants: readonly string[],
  say: Say,
): string[] {
  const rivals = old.tool.rules.filter(
    (rule) => rule.verdict === "allow" && !disjoint(conditionsOf(opening), rule.conditions),
  );
  const heirsOf = (rule: Rule) => opening.tool.rules.filter((own) => implies(premiseOf(rule), own));
  // A call that matched an allow rule was held to that rule's budgets, whatever its score allowed.
  const detours = old.rule ? [] : rivals.filter((rule) => opening.rule || !heirsOf(rule).length);
  const budgets = new Set([...old.budgets, ...detours.flatMap((rule) => rule.budgets)]);
  const losses = lacking([...budgets], opening.budgets).map(say.unheld);

  // Of several allow rules that match, the most watchful applies, so each old one needs an heir.
  for (const rule of [old.rule, ...rivals]) {
    const heirs = rule ? heirsOf(rule) : [];
    if (heirs.some(({ verdict }) => verdict !== "allow") || (heirs.length && !opening.rule))
      continue;
    for (const tenant of tenants) {
      const was = watchOf(old.tool, rule, tenant);
      const now = [opening.rule, ...heirs].map((own) => watchOf(opening.tool, own, tenant));
      if (was.copilot && !now.some(({ copilot }) => copilot)) losses.push(say.notLive);
      for (const key of ["claimWithin", "reportWithin"] as const) {
        if (now.every((watch) => watch[key] > was[key])) losses.push(say.longer(key));
      }
    }
  }
  return [...new Set(losses)];
}

function watchOf(tool: Tool, rule: Rule | undefined, tenant: string) {
  const { mode, ...times } = { ...routingDefaults, ...settingsFor(tool, tenant), ...rule?.routing };
  return { ...times, copilot: mode === "copilot" };
}

/**
 * A call is charged to every matching allow rule that has room. Where overlapping rules drain each
 * other's budgets, even narrowing one can add to what runs: two budgets that were spent together
 * are then spent one after the other. Returns the tools that have such rules, with their budgets.
 */
export function entangled(policy: Policy): Map<string, string[]> {
  const drains = [...policy.tools.values()].flatMap((tool) => {
    const openings = openingsOf(tool).filter(({ rule }) => rule);
    return openings.flatMap((one) =>
      openings
        .filter((other) => !disjoint(conditionsOf(one), conditionsOf(other)))
        .flatMap((other) => lacking(other.budgets, one.budgets))
        .flatMap((to) => (one.rule?.budgets ?? []).map(({ name }) => ({ tool, from: name, to }))),
    );
  });
  const found = new Map<string, string[]>();
  for (const { tool, from, to } of drains) {
    const reached = new Set([to]);
    for (const name of reached) {
      for (const drain of drains) if (drain.from === name) reached.add(drain.to);
    }
    if (!reached.has(from)) continue;
    found.set(tool.name, [...new Set([...(found.get(tool.name) ?? []), from, to])]);
  }
  return found;
}
