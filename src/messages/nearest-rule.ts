import type { ActionRecord } from "../actions/record.ts";
import { readValues } from "../policy/decide/values.ts";
import type { NearestRule } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { USER } from "../policy/origins/returns.ts";
import type { Tool } from "../policy/policy.ts";
import type { Condition, Rule } from "../policy/rule.ts";
import { words } from "../words/index.ts";
import { wordOneCondition, wordSubject } from "./appeal-rules.ts";
import { formatMoney } from "./format.ts";
import { visible } from "./visible.ts";

type Asked = Pick<ActionRecord, "args" | "facts" | "amount" | "recipients">;

/** The call's own figure for a test on one. Text is never repeated here: it may be an attacker's. */
function figureOf({ subject, test }: Condition, call: Asked, locale: Locale): string | undefined {
  if (subject.hidden) return undefined;
  if (subject.kind === "amount") return call.amount && formatMoney(call.amount, locale);
  if (subject.kind === "recipients" && test === "maxCount") return `${call.recipients.length}`;
  if (subject.kind !== "field") return undefined;
  const { source, field } = subject.reference;
  if (field.type === "shell") return undefined;
  const values = readValues(field, call[source] ?? {}, { lenient: true });
  if (!Array.isArray(values)) return undefined;
  if (test === "maxCount") return `${values.length}`;
  const [only, another] = values;
  if (another || !only) return undefined;
  if (only.kind === "money") return formatMoney(only.money, locale);
  const isNumber = only.kind === "scalar" && typeof only.value === "number";
  return isNumber ? only.value.toLocaleString(locale, { maximumFractionDigits: 20 }) : undefined;
}

function wordLack(condition: Condition, rule: Rule, call: Asked, locale: Locale): string {
  const say = words[locale].origins;
  const { subject } = condition;
  if (condition.test === "from") {
    const names = condition.operands.filter((name) => name !== USER).map((name) => `"${name}"`);
    const some = wordSubject(condition, "ask", locale);
    return say.notFrom(some, condition.operands.includes(USER), names);
  }
  const wantsFalse = condition.test === "equals" && condition.operands[0] === false;
  if (wantsFalse && subject.kind === "run.untrusted") return say.untrusted;
  if (wantsFalse && subject.kind === "run.private") return say.private;
  return say.runsAloneIf(
    wordOneCondition(condition, rule, locale),
    figureOf(condition, call, locale),
  );
}

/** For a reviewer only, since it gives limits. Undefined if the rule is from another policy. */
export function wordNearest(
  { rule: id, unmet }: NearestRule,
  tool: Tool | undefined,
  call: Asked,
  locale: Locale,
): string | undefined {
  const say = words[locale].origins;
  const rule = tool?.rules.find((each) => each.id === id);
  const lacking = rule?.conditions.filter(({ text }) => unmet.includes(text)) ?? [];
  if (!rule || lacking.length !== unmet.length) return undefined;
  const lacks = lacking.map((condition) => wordLack(condition, rule, call, locale));
  return visible([...(lacks.length > 0 ? lacks : [say.unattested]), say.nearest(id)].join(" "));
}
