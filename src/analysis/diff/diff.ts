import { implies, premiseOf } from "../../policy/compile/implies.ts";
import type { Locale } from "../../policy/locale.ts";
import { observes } from "../../policy/observe/scope.ts";
import type { Budget, Policy, Tool } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { looserAdministration } from "./administration.ts";
import { entangled, looserAllowing } from "./allowing.ts";
import { looserRouting, looserStopping } from "./asking.ts";
import { looserBudget, looserCaps } from "./budgets.ts";
import { looserDefaults } from "./defaults.ts";
import { newlyObserved } from "./observing.ts";
import { newlySeen, pairsOf } from "./pairs.ts";
import { looserRecords } from "./records.ts";
import { looserReturns } from "./returns.ts";
import { looserSignature } from "./signature.ts";
import { looserStanding } from "./standing.ts";
import { type Say, wordingIn } from "./wording.ts";

export interface Loosening {
  /** Absent for a change to a budget, to retention or to appeals, which no one tool owns. */
  tool?: string | undefined;
  message: string;
}

/** Everything in `after` that is looser than `before`, or that cannot be proved to be no looser. */
export function loosenings(before: Policy, after: Policy): Loosening[] {
  const steps = comparing(before, after, "en");
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The same a tool at a time, so that a server can do other work in between. */
export function* comparing(
  before: Policy,
  after: Policy,
  locale: Locale,
): Generator<void, Loosening[]> {
  if (before.hash === after.hash) return [];
  const say = wordingIn(locale);
  // The empty name stands for every tenant that neither policy lists.
  const tenants = [...new Set(["", ...before.tenants.keys(), ...after.tenants.keys()])];
  const knots = entangled(before);
  const budgets = new Set<string>();
  const found: Loosening[] = [];
  for (const { old, tool } of pairsOf(before, after)) {
    yield;
    if (isBlocked(tool)) continue;
    // Every call of it ran before.
    if (!old && observes(before, tool.name)) continue;
    if (!old || isBlocked(old)) {
      const message = old ? say.wasBlocked : say.wasUndeclared(before.unlisted !== undefined);
      found.push({ tool: tool.name, message });
      continue;
    }
    for (const { name } of budgetsOf(old)) budgets.add(name);
    const messages = [
      ...newlySeen(old, tool, after, say),
      ...looserTreatment(old, tool, before, after, say),
      ...looserSignature(old, tool, say),
      ...looserAllowing(old, tool, tenants, say),
      ...looserStopping(old, tool, say),
      ...looserCaps(old, tool, say),
      ...looserStanding(old, tool, say),
      ...looserRouting(old, tool, tenants, say),
    ];
    const knot = knots.get(tool.name);
    if (knot && !sameAllowing(old, tool)) {
      messages.push(say.entangled(knot.join(say.and)));
    }
    found.push(...[...new Set(messages)].map((message) => ({ tool: tool.name, message })));
  }
  for (const tool of new Set([...before.tools.keys(), ...after.tools.keys()])) {
    found.push(...looserReturns(tool, before, after, say).map((message) => ({ tool, message })));
  }
  const looserBudgets = [...budgets].flatMap((name) => {
    const [was, now] = [before.budgets.get(name), after.budgets.get(name)];
    const message = was && now && looserBudget(was, now, say);
    return message ? [{ message }] : [];
  });
  const general = [
    ...looserAdministration(before, after, say),
    ...looserRecords(before, after, tenants, say),
    ...looserDefaults(before, after, tenants, say),
  ];
  const records = general.map((message) => ({ message }));
  return [...looserBudgets, ...records, ...newlyObserved(before, after, say), ...found];
}

function isBlocked({ decision, rules }: Tool): boolean {
  const blocksAll = (rule: Rule) => rule.verdict === "block" && implies(premiseOf(), rule);
  return decision === "block" || rules.some(blocksAll);
}

function budgetsOf(tool: Tool): Budget[] {
  return [...tool.budgets, ...tool.rules.flatMap((rule) => rule.budgets)];
}

function sameAllowing(before: Tool, after: Tool): boolean {
  const allowing = ({ rules }: Tool) => rules.filter(({ verdict }) => verdict === "allow");
  const same = (a: Rule, b: Rule) =>
    implies(a, b) && implies(b, a) && JSON.stringify(a.budgets) === JSON.stringify(b.budgets);
  const [earlier, later] = [allowing(before), allowing(after)];
  return (
    later.length === 0 ||
    (earlier.every((old) => later.some((rule) => same(old, rule))) &&
      later.every((rule) => earlier.some((old) => same(old, rule))))
  );
}

function looserTreatment(old: Tool, tool: Tool, before: Policy, after: Policy, say: Say): string[] {
  const losses: string[] = [];
  if (tool.score < old.score) losses.push(say.score(old.score, tool.score));
  // A rejection holds a class and a target, so it stops only the tools that share the class.
  const parted = [...after.tools.values()].filter(
    ({ name, target, class: now }) =>
      target && before.tools.get(name)?.class === old.class && now !== tool.class,
  );
  if (old.target && tool.class !== old.class && parted.length > 0) {
    const names = parted.map(({ name }) => name).join(", ");
    losses.push(say.leftTools(old.class, names));
  } else if (old.target && tool.class !== old.class) {
    losses.push(say.leftHolds(old.class));
  }
  if (after.classes.get(tool.class)?.localPrompt && !before.classes.get(old.class)?.localPrompt) {
    losses.push(say.localPrompt);
  }
  if (tool.audience !== old.audience) losses.push(say.audience);
  return losses;
}
