import type { Tool } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import type { Condition, Rule } from "../rule.ts";
import { mayBeEmpty } from "../rule.ts";
import { isOrder } from "../rule-tests/order.ts";
import { implies } from "./implies.ts";
import {
  isAlwaysPresent,
  isEmpty,
  listPassing,
  passes,
  rangePassing,
  referenceOf,
  schemaExcludes,
} from "./possible-values.ts";

type Finding = [message: string, fix: string];

const strictness = { allow: 0, ask: 1, block: 2 };
const opposites = { min: "below", above: "max", max: "above", below: "min" } as const;

/** Warns of a rule that can never match, or never decide. Each warning is a proof. */
export function warnOfDeadRule(rule: Rule, tool: Tool, place: Entry): void {
  const finding =
    contradictionIn(rule, tool) ??
    strayValueIn(rule, tool) ??
    coverOf(rule, tool) ??
    tooSmallBudgetOf(rule, tool);
  if (finding) place.warn(...finding);
}

/** `amount` and the one argument that makes it up are the same subject. */
function keyOf({ subject }: Condition, tool: Tool): string {
  const reference = subject.kind === "amount" ? referenceOf(subject, tool) : undefined;
  return reference ? `${reference.source}.${reference.field.path}` : subject.name;
}

/** The sets of tests that one value must pass together. */
function groupsOf({ conditions, verdict }: Rule, tool: Tool): Condition[][] {
  const groups = new Map<string | Condition, Condition[]>();
  for (const condition of conditions) {
    const { kind, many } = condition.subject;
    // A command line that names no file passes an allow rule's every test on files.
    if (kind === "reads" || kind === "writes") continue;
    // In an ask or block rule, each test may be met by another value of a list.
    const key = many && verdict !== "allow" ? condition : keyOf(condition, tool);
    groups.set(key, [...(groups.get(key) ?? []), condition]);
  }
  return [...groups.values()];
}

function contradictionIn(rule: Rule, tool: Tool): Finding | undefined {
  const never = (why: string): Finding => [
    `The rule "${rule.id}" can never match: ${why}.`,
    "Correct its tests, or remove it.",
  ];
  if (rule.cel?.variables.length === 0 && rule.cel.run({}) === false) {
    return never("its cel is always false");
  }
  const allowing = rule.verdict === "allow";
  for (const tests of groupsOf(rule, tool)) {
    const [first] = tests;
    if (!first) continue;
    const { subject } = first;
    const text = tests.map((test) => test.text).join(" and ");
    const wantsAbsent = (test: Condition) => test.test === "present" && !test.operand;
    const passesAbsent = (test: Condition) =>
      wantsAbsent(test) || (test.test === "notIn" && !allowing);
    if (tests.every(passesAbsent) && !isAlwaysPresent(subject, tool)) continue;
    if (tests.some(wantsAbsent)) {
      return never(tests.length > 1 ? `nothing passes ${text}` : `${subject.name} is required`);
    }
    const fixed = referenceOf(subject, tool)?.field.currency;
    const currencies = new Set(tests.flatMap(({ currency }) => currency ?? []));
    if (typeof fixed === "string") currencies.add(fixed);
    if (currencies.size > 1) {
      if (allowing) return never(`${subject.name} cannot be in ${[...currencies].join(" and ")}`);
    } else if (
      listPassing(tests, tool)?.length === 0 ||
      isEmpty(rangePassing(subject, tests, tool))
    ) {
      return never(`no valid value passes ${text}`);
    }
  }
  return undefined;
}

/** One value of several that no call can have, so that the rule misses what it was meant for. */
function strayValueIn(rule: Rule, tool: Tool): Finding | undefined {
  for (const condition of rule.conditions) {
    const { subject, test } = condition;
    if (test !== "equals" && test !== "in" && test !== "notIn" && test !== "has") continue;
    const isName = ["agent", "tenant", "user.roles"].includes(subject.kind);
    for (const operand of condition.operands) {
      const shown = subject.hidden || condition.currency ? "one of its values" : `"${operand}"`;
      const start = `The rule "${rule.id}" compares ${subject.name} with ${shown}`;
      if ((isName || subject.type === "email") && String(operand).includes("*")) {
        return [`${start}, where * is no wildcard.`, `Use ${isName ? "matches" : "domains"}.`];
      }
      if (schemaExcludes(operand, condition, tool)) {
        return [`${start}, which the schema excludes.`, "Correct the value, or remove it."];
      }
    }
  }
  return undefined;
}

/** Whether every call that matches `rule` meets a test of a stricter rule. */
function alwaysMeets(rule: Rule, test: Condition, stricter: Rule, tool: Tool): boolean {
  const { subject } = test;
  if (mayBeEmpty(subject)) return false;
  if (implies(rule, { ...stricter, cel: undefined, conditions: [test] })) return true;
  const own = knownOf(rule, test, tool);
  if (!own) return false;
  if (test.test === "present") return test.operand;
  const listed = listPassing(own, tool);
  if (listed && test.test !== "maxCount") return listed.every((v) => passes(v, test, false));
  if (!isOrder(test)) return false;
  return isEmpty(rangePassing(subject, [...own, { ...test, test: opposites[test.test] }], tool));
}

/** The rule's tests on the subject of `test`, if it is then sure to have a value that passes all. */
function knownOf(rule: Rule, test: Condition, tool: Tool): Condition[] | undefined {
  const allowing = rule.verdict === "allow";
  const own = rule.conditions.filter((each) => keyOf(each, tool) === keyOf(test, tool));
  if (test.subject.many && !allowing) return undefined;
  if (own.some(({ currency }) => currency && test.currency && currency !== test.currency)) {
    return undefined;
  }
  const needsValue = (each: Condition) =>
    each.test === "present" ? each.operand : allowing || each.test !== "notIn";
  return own.some(needsValue) || isAlwaysPresent(test.subject, tool) ? own : undefined;
}

function coverOf(rule: Rule, tool: Tool): Finding | undefined {
  const stricter = tool.rules.filter(
    (other) => !other.cel && strictness[other.verdict] > strictness[rule.verdict],
  );
  const covering = (isMet: (test: Condition) => boolean) =>
    stricter.find((other) =>
      other.conditions.every((test) => isMet(test) || alwaysMeets(rule, test, other, tool)),
    );
  // Several rules may cover it together, each for some of the values that it lists.
  const byValue = groupsOf(rule, tool).flatMap((tests) => {
    const [first] = tests;
    if (!first || !knownOf(rule, first, tool)) return [];
    const isSame = (test: Condition) =>
      test.subject.name === first.subject.name &&
      test.currency === first.currency &&
      test.test !== "maxCount";
    const values = listPassing(tests, tool) ?? [];
    return [values.map((value) => covering((test) => isSame(test) && passes(value, test, false)))];
  });
  const found = [[covering(() => false)], ...byValue].find(
    (rules) => rules.length > 0 && rules.every(Boolean),
  );
  if (!found) return undefined;
  const names = [...new Set(found.map((other) => `"${other?.id}"`))].join(" or ");
  return [
    `The rule "${rule.id}" never ${rule.verdict}s: each call that it matches also matches ${names}, which is stricter.`,
    "The strictest rule wins, in any order. Narrow that one, or remove this one.",
  ];
}

function tooSmallBudgetOf(rule: Rule, tool: Tool): Finding | undefined {
  const tests = rule.conditions.filter(({ subject }) => subject.kind === "amount");
  const sized = tests.find(({ currency }) => currency);
  if (rule.verdict !== "allow" || !sized) return undefined;
  const [least] = rangePassing(sized.subject, tests, tool).low;
  const budget = [...rule.budgets, ...tool.budgets].find(
    ({ currency, limit }) => currency === sized.currency && limit < least,
  );
  return (
    budget && [
      `The rule "${rule.id}" never allows: its least amount is above the budget "${budget.name}".`,
      "Raise the budget, or remove the rule.",
    ]
  );
}
