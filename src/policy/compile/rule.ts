import { isMany } from "../argument-types/index.ts";
import type { Verdict } from "../decision.ts";
import { hiddenOf } from "../field.ts";
import { currencyCode } from "../money.ts";
import type { Budget, Reference, Signature, Tool } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { nearest, suggest } from "../read/suggest.ts";
import { type Condition, namedSubjects, type Rule, type Subject } from "../rule.ts";
import { readBudgetList } from "./budget.ts";
import { compileExpression } from "./cel.ts";
import { compileConditions } from "./condition.ts";
import { readRouting, routingKeys } from "./routing.ts";
import { fieldsBehind, referenceNames, resolveReference } from "./signature.ts";

export type RuleOwner = Signature & Pick<Tool, "name" | "score" | "budgets">;

/** The settings that have an effect on each kind of rule. */
const settingsOf: Record<Verdict, readonly string[]> = {
  allow: ["budgets", "mode", "claimWithin", "reportWithin"],
  ask: routingKeys,
  block: [],
};

export function compileRules(
  list: Entry,
  tool: RuleOwner,
  budgets: ReadonlyMap<string, Budget>,
): Rule[] {
  const start = list.problems.length;
  const drafts = (list.value === null ? [] : list.items()).map((entry) => ({
    entry,
    own: readBudgetList(entry.get("budgets"), budgets, (budget, item) => {
      if (budget.cap) {
        item.fail(`The cap "${budget.name}" counts every call.`, "Move it to the tool or class.");
      } else checkMeasurable(budget, item, tool);
    }),
  }));
  const budgetsRead = list.problems.length === start;
  const all = [...tool.budgets, ...drafts.flatMap(({ own }) => own)];
  const ids = new Set<string>();
  return drafts.map(({ entry, own }, index) => {
    const before = list.problems.length;
    const rule = compileRule(entry, `${tool.name}#${index + 1}`, tool, own, all);
    if (ids.has(rule.id))
      entry.get("name").fail(`Two rules are called "${rule.id}".`, "Rename one.");
    ids.add(rule.id);
    const sound = budgetsRead && list.problems.length === before;
    if (sound && rule.verdict === "allow" && tool.score === 2) checkCarveOut(entry, rule, tool);
    return rule;
  });
}

export function checkMeasurable(budget: Budget, item: Entry, tool: Signature): void {
  if (budget.currency === undefined || tool.amount.length > 0) return;
  item.fail(
    `The budget "${budget.name}" limits an amount, and this tool has none.`,
    "Declare a money argument, or use a budget of calls.",
  );
}

function compileRule(
  entry: Entry,
  id: string,
  tool: RuleOwner,
  own: Budget[],
  all: Budget[],
): Rule {
  const spelt = entry.only(["name", "if", "then", "reason", "budgets", ...routingKeys]);
  const written = entry.get("then").oneOf(["allow", "ask", "block"]);
  if (spelt && !entry.get("then").given) {
    entry.fail('This rule has no "then".', "Add then: allow, ask or block.");
  }
  for (const key of ["budgets", ...routingKeys]) {
    if (written && entry.get(key).given && !settingsOf[written].includes(key)) {
      const fix = "Remove it, or set it on the tool.";
      entry.get(key).failKey(`"${key}" has no effect on a rule that ${written}s.`, fix);
    }
  }
  const verdict = written ?? "block";
  const routing = readRouting(entry);
  if (verdict === "allow" && routing.mode === "suggest") {
    entry.get("mode").fail("An allowed call cannot be a suggestion.", "Write then: ask.");
  }

  const when = entry.get("if");
  if (when.value === null) when.failKey('"if" is empty.', "Indent the conditions under it.");
  const conditions = when.entries().flatMap(([name, tests]): Condition[] => {
    const subject = name === "cel" ? undefined : readSubject(name, tests, tool);
    if (verdict === "allow" && (name === "cel" || subject?.origin === "model")) {
      const why = subject ? "the model's opinion never loosens a decision" : "it must stay simple";
      tests.failKey(
        `An allow rule cannot use ${name}: ${why}.`,
        "Move it to an ask or block rule.",
      );
    }
    if (!subject) return [];
    const currencies = currenciesOf(subject, when, tool, [own, all]);
    return compileConditions(tests, { tool, subject, verdict }, currencies);
  });
  const boundsWrites = conditions.some(({ subject }) => subject.kind === "writes");
  for (const each of conditions) if (each.test === "commands") each.boundsWrites = boundsWrites;
  const cel = compileExpression(when.get("cel"), tool);
  const origins = [
    ...conditions.map(({ subject }) => subject.origin),
    ...conditions.map((each) => each.test === "ref" && originOf(each.operand, tool)),
    ...(cel?.variables ?? []).map((name) => originOf(name, tool)),
  ];
  const texts = [...conditions.map(({ text }) => text), ...(cel ? [cel.text] : [])];
  return {
    id: entry.get("name").text() ?? id,
    verdict,
    conditions,
    cel,
    text: texts.join(" and ") || "always",
    reason: entry.get("reason").text(),
    budgets: own,
    routing,
    readsHost: origins.includes("host"),
    readsModel: origins.includes("model"),
  };
}

function checkCarveOut(entry: Entry, rule: Rule, tool: RuleOwner): void {
  const refuse = (what: string, fix: string) =>
    entry.get("then").fail(`${tool.name} scores 2, so an allow rule on it needs ${what}.`, fix);
  if (rule.conditions.length === 0) refuse("a condition", 'Add an "if" that keeps it narrow.');
  if ([...rule.budgets, ...tool.budgets].every((budget) => budget.cap)) {
    refuse("an allowance", 'Add "budgets:" with one that asks when it is exceeded.');
  }
  const sized = rule.conditions.some((c) => c.subject.type === "money" || c.test === "maxCount");
  if (sized && !tool.target) {
    refuse("a target when it tests an amount or a count", 'Add "target:" to the tool.');
  }
}

function originOf(name: string, tool: Signature): Subject["origin"] {
  if (name === "confidence" || name === "irreversible") return "model";
  const fromFacts =
    (name === "target" && tool.target?.source === "facts") ||
    ((name === "amount" || name === "currency") && tool.amount[0]?.source === "facts");
  return fromFacts || /^(?:facts|user)\b/.test(name) ? "host" : "call";
}

function readSubject(name: string, entry: Entry, tool: Signature): Subject | undefined {
  const common = { name, origin: originOf(name, tool), hidden: hiddenOf(fieldsBehind(name, tool)) };
  const shapeOf = ({ field }: Reference) => ({ type: field.type, many: isMany(field) });
  const lacks = (fix: string) => entry.failKey(`This tool has no ${name}.`, fix);
  const kind = namedSubjects.find((known) => known === name);
  switch (kind) {
    case "amount":
      if (tool.amount.length === 0) return lacks("Declare an argument of type money.");
      return { ...common, kind, type: "money", many: false };
    case "recipients":
      if (![...tool.args.values()].some((field) => field.type === "email")) {
        return lacks("Declare an argument of type email.");
      }
      return { ...common, kind, type: "email", many: true };
    case "reads":
    case "writes":
      if (![...tool.args.values()].some((field) => field.type === "shell")) {
        return lacks("Declare an argument of type shell.");
      }
      return { ...common, kind, type: "path", many: true };
    case "target":
      return tool.target ? { ...common, kind, ...shapeOf(tool.target) } : lacks('Add "target:".');
    case "user.roles":
    case "agent":
    case "tenant":
      return { ...common, kind, type: "string", many: kind === "user.roles" };
    case "confidence":
      return { ...common, kind, type: "number", many: false };
    case "links":
      return { ...common, kind, type: "url", many: true };
    case "run.untrusted":
    case "run.private":
    case "irreversible":
      return { ...common, kind, type: "boolean", many: false };
    case undefined: {
      const source = /^(args|facts)\./.exec(name)?.[1];
      const reference = source && resolveReference(name, tool);
      if (reference) return { ...common, kind: "field", reference, ...shapeOf(reference) };
      const known = [...referenceNames(tool, "args."), ...namedSubjects, "cel"];
      const meant = known.find((other) => other.endsWith(`.${name}`)) ?? nearest(name, known);
      const otherwise = source ? `Declare it under ${source}.` : suggest(name, known);
      return entry.failKey(
        source ? `This tool does not declare ${name}.` : `Unknown subject "${name}".`,
        meant ? `Did you mean "${meant}"?` : otherwise,
      );
    }
  }
}

/**
 * The currencies that a limit may be meant in: the value's own if that is fixed, else the one that
 * the rule requires, else those of the nearest budgets.
 */
function currenciesOf(subject: Subject, when: Entry, tool: Signature, budgets: Budget[][]) {
  const references = subject.kind === "field" ? [subject.reference] : tool.amount;
  const own = references.map(({ source, field: { currency } }) => {
    if (typeof currency !== "object") return currency;
    return currencyCode(String(when.get(`${source}.${currency.from}`).get("equals").value));
  });
  const candidates = [own, ...budgets.map((list) => list.map(({ currency }) => currency))]
    .map((codes) => [...new Set(codes.filter((code) => code !== undefined))])
    .find((codes) => codes.length > 0);
  return candidates ?? [];
}
