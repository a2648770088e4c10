import { implies, premiseOf } from "../../policy/compile/implies.ts";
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

export interface Loosening {
  /** Absent for a change to a budget, to retention or to appeals, which no one tool owns. */
  tool?: string | undefined;
  message: string;
}

/** Everything in `after` that is looser than `before`, or that cannot be proved to be no looser. */
export function loosenings(before: Policy, after: Policy): Loosening[] {
  const steps = comparing(before, after);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The same a tool at a time, so that a server can do other work in between. */
export function* comparing(before: Policy, after: Policy): Generator<void, Loosening[]> {
  if (before.hash === after.hash) return [];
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
      const undeclared = `It was not declared, and so ${before.unlisted ? "asked" : "was blocked"}`;
      const was = old ? "It was blocked" : undeclared;
      found.push({ tool: tool.name, message: `${was}. Now its calls can run or ask.` });
      continue;
    }
    for (const { name } of budgetsOf(old)) budgets.add(name);
    const messages = [
      ...newlySeen(old, tool, after),
      ...looserTreatment(old, tool, before, after),
      ...looserSignature(old, tool),
      ...looserAllowing(old, tool, tenants),
      ...looserStopping(old, tool),
      ...looserCaps(old, tool),
      ...looserStanding(old, tool),
      ...looserRouting(old, tool, tenants),
    ];
    const knot = knots.get(tool.name);
    if (knot && !sameAllowing(old, tool)) {
      const spent = `Its overlapping allow rules spent ${knot.join(" and ")} together.`;
      messages.push(`${spent} After this change they may be spent one after the other.`);
    }
    found.push(...[...new Set(messages)].map((message) => ({ tool: tool.name, message })));
  }
  for (const tool of new Set([...before.tools.keys(), ...after.tools.keys()])) {
    found.push(...looserReturns(tool, before, after).map((message) => ({ tool, message })));
  }
  const looserBudgets = [...budgets].flatMap((name) => {
    const [was, now] = [before.budgets.get(name), after.budgets.get(name)];
    const message = was && now && looserBudget(was, now);
    return message ? [{ message }] : [];
  });
  const general = [
    ...looserAdministration(before, after),
    ...looserRecords(before, after, tenants),
    ...looserDefaults(before, after, tenants),
  ];
  const records = general.map((message) => ({ message }));
  return [...looserBudgets, ...records, ...newlyObserved(before, after), ...found];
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

function looserTreatment(old: Tool, tool: Tool, before: Policy, after: Policy): string[] {
  const losses: string[] = [];
  if (tool.score < old.score) losses.push(`Its score was ${old.score}, and is now ${tool.score}.`);
  // A rejection holds a class and a target, so it stops only the tools that share the class.
  const parted = [...after.tools.values()].filter(
    ({ name, target, class: now }) =>
      target && before.tools.get(name)?.class === old.class && now !== tool.class,
  );
  if (old.target && tool.class !== old.class && parted.length > 0) {
    const names = parted.map(({ name }) => name).join(", ");
    losses.push(`It left the class ${old.class}, so a rejection of ${names} no longer holds it.`);
  } else if (old.target && tool.class !== old.class) {
    losses.push(
      `It left the class ${old.class}, so the holds that are in force no longer stop it.`,
    );
  }
  if (after.classes.get(tool.class)?.localPrompt && !before.classes.get(old.class)?.localPrompt) {
    losses.push("Its asks can be answered at a coding agent's own prompt, with nobody verified.");
  }
  if (tool.audience !== old.audience) losses.push("Its grants are for another audience.");
  return losses;
}
