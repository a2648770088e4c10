import { domainMatches } from "../address.ts";
import { isUnder } from "../decide/paths.ts";
import type { Condition, Rule } from "../rule.ts";
import { type CommandList, type CommandPattern, obstacleIn } from "../shell/commands.ts";
import { readLine } from "../shell/read-line.ts";
import { quoteWord } from "../shell/shell-line.ts";

// Each answer here is a proof. False means only that none was found.

/** What some calls are known to meet. */
export type Premise = Pick<Rule, "conditions"> & { expressions?: readonly string[] };

export function premiseOf(...rules: Rule[]): Premise {
  return {
    conditions: rules.flatMap(({ conditions }) => conditions),
    expressions: rules.flatMap(({ cel }) => cel?.source ?? []),
  };
}

/** Whether every such call matches the rule. If that is an allow rule, so must the premise be. */
export function implies({ conditions, expressions }: Premise, rule: Rule): boolean {
  if (rule.cel && !expressions?.includes(rule.cel.source)) return false;
  return rule.conditions.every((wanted) =>
    conditions.some((known) => alike(known, wanted) && within(known, wanted, rule.verdict)),
  );
}

/** Whether no call can pass both, as the conditions of allow rules. */
export function disjoint(first: readonly Condition[], second: readonly Condition[]): boolean {
  const apart = (a: Condition, b: Condition): boolean => {
    if (a.subject.name !== b.subject.name) return false;
    if (a.currency && b.currency && a.currency !== b.currency) return true;
    if (a.test === "present") return b.test === "present" ? a.operand !== b.operand : !a.operand;
    if (isListing(a) && (isListing(b) || b.test === "notIn")) {
      return a.operands.every((value) => b.operands.includes(value) === (b.test === "notIn"));
    }
    if ((a.test !== "max" && a.test !== "below") || (b.test !== "min" && b.test !== "above")) {
      return false;
    }
    return a.test === "max" && b.test === "min" ? a.operand < b.operand : a.operand <= b.operand;
  };
  return first.some((a) => second.some((b) => apart(a, b) || apart(b, a)));
}

function alike(a: Condition, b: Condition): boolean {
  return a.subject.name === b.subject.name && a.currency === b.currency;
}

function isListing(condition: Condition): condition is Condition & { test: "equals" | "in" } {
  return condition.test === "equals" || condition.test === "in";
}

function within(a: Condition, b: Condition, verdict: Rule["verdict"]): boolean {
  switch (b.test) {
    case "max":
    case "below":
      if (a.test !== "max" && a.test !== "below") return false;
      return (
        a.operand < b.operand ||
        (a.operand === b.operand && (a.test === b.test || b.test === "max"))
      );
    case "min":
    case "above":
      if (a.test !== "min" && a.test !== "above") return false;
      return (
        a.operand > b.operand ||
        (a.operand === b.operand && (a.test === b.test || b.test === "min"))
      );
    case "maxCount":
      return a.test === b.test && a.operand <= b.operand;
    case "present":
    case "matches":
      return a.test === b.test && a.operand === b.operand;
    case "equals":
    case "in":
      return isListing(a) && a.operands.every((value) => b.operands.includes(value));
    case "has":
    case "notIn":
      return a.test === b.test && b.operands.every((value) => a.operands.includes(value));
    case "domains": {
      // `*.a.example` ends as its subdomains do, so a pattern can be matched like a name.
      const covered = (domain: string) => b.operands.some((own) => domainMatches(own, domain));
      if (a.test === b.test) return a.operands.every(covered);
      const addresses = verdict === "allow" && a.subject.type === "email" && isListing(a);
      return addresses && a.operands.every((value) => covered(String(value).split("@")[1] ?? ""));
    }
    case "under":
      return a.test === b.test && a.operands.every((p) => b.operands.some((r) => isUnder(r, p)));
    case "commands":
      if (a.test !== b.test) return false;
      if (verdict !== "allow") return a.operands.every((c) => b.operands.some((o) => covers(o, c)));
      return (!a.boundsWrites || !!b.boundsWrites) && a.operands.every((c) => takes(b, c));
  }
}

function covers(wide: CommandPattern, narrow: CommandPattern): boolean {
  const starts = wide.words.every((word, index) => narrow.words[index] === word);
  return (
    starts &&
    wide.set === narrow.set &&
    (wide.open || (!narrow.open && narrow.words.length === wide.words.length))
  );
}

/** An open entry takes only ordinary flags, so one that spells out another is not within it. */
function takes(list: CommandList, entry: CommandPattern): boolean {
  const covering = list.operands.filter((each) => covers(each, entry));
  if (covering.some(({ words }) => words.length === entry.words.length)) return true;
  const line = readLine(entry.words.map(quoteWord).join(" "));
  return covering.length > 0 && !line.doubt && !obstacleIn({ operands: covering }, line);
}
