import type { Explanation } from "../actions/appeal-view.ts";
import type { Reason } from "../actions/reason.ts";
import type { ActionRecord } from "../actions/record.ts";
import { masked } from "../actions/secrets.ts";
import { isJsonObject, type Json } from "../json/value.ts";
import { readValues } from "../policy/decide/values.ts";
import type { Fields } from "../policy/field.ts";
import type { Locale } from "../policy/locale.ts";
import type { Tool } from "../policy/policy.ts";
import { words } from "../words/index.ts";
import { inOwnTerms, isCause, wordBudget, wordRule } from "./appeal-rules.ts";
import { formatMoney } from "./format.ts";
import { quoted, wordReason } from "./reason.ts";
import { visible } from "./visible.ts";

/** What an explanation is built from. An action's row has it all, and so do its entries. */
export interface Decided
  extends Pick<
    ActionRecord,
    "args" | "facts" | "attested" | "user" | "confidence" | "irreversible"
  > {
  course: "allowed" | "observed" | "blocked" | "expired" | "asked";
  cause: Reason;
}

export function decidedOf(action: ActionRecord): Decided {
  const { state, basis, ending = basis, askedAt } = action;
  if (state === "blocked" || state === "expired") {
    return { ...action, course: state, cause: ending };
  }
  if (action.decision === "observe") return { ...action, course: "observed", cause: basis };
  return { ...action, course: askedAt === undefined ? "allowed" : "asked", cause: basis };
}

/** `tool` is from the policy under which the call was proposed. */
export function explain(decided: Decided, tool: Tool | undefined, locale: Locale): Explanation {
  const { course, cause } = decided;
  return {
    decision: words[locale].explanation[course],
    why: whyOf(cause, tool, locale),
    rules: tool ? rulesOf(tool, cause, locale) : [],
    inputs: inputsOf(decided, tool, locale),
  };
}

/** A rule is spelt out, where the action's own reason gives it in the policy's notation. */
export function whyOf(cause: Reason, tool: Tool | undefined, locale: Locale): string {
  const rule = tool?.rules.find((each) => isCause(each, cause));
  return rule
    ? wordRule(rule, locale) + quoted(rule.reason, locale)
    : wordReason(inOwnTerms(cause, tool), locale);
}

export function rulesOf(
  tool: Tool,
  cause: Reason | undefined,
  locale: Locale,
): Explanation["rules"] {
  const budgets = new Set([...tool.rules, tool].flatMap((holder) => holder.budgets));
  return [
    ...tool.rules.map((rule) => ({
      text: wordRule(rule, locale),
      decided: isCause(rule, cause),
    })),
    ...[...budgets].map((budget) => ({
      text: wordBudget(budget, locale),
      decided: cause !== undefined && "budget" in cause && cause.budget === budget.name,
    })),
  ];
}

function inputsOf(decided: Decided, tool: Tool | undefined, locale: Locale): Explanation["inputs"] {
  const say = words[locale].explanation;
  const { attested, user, confidence, irreversible } = decided;
  const { args, facts = {} } = masked(tool, decided, "secret");
  const fromHost = (name: string) => (attested ? name : `${name}, ${say.unverified}`);
  const inputs: [string, Json | undefined][] = [
    ...(isJsonObject(args)
      ? valuesOf(args, tool?.args, locale)
      : [[say.arguments, args ?? undefined] satisfies [string, unknown]]),
    ...valuesOf(facts, tool?.facts, locale).map(([name, value]): [string, Json] => [
      `${name} (${fromHost(say.fact)})`,
      value,
    ]),
    [fromHost(say.user), user],
    [say.confidence, confidence],
    [say.irreversible, irreversible],
  ];
  return inputs.flatMap(([name, value]) =>
    value === undefined
      ? []
      : { name: visible(name), value: visible(textOf(value), { multiline: true }) },
  );
}

function valuesOf(root: Json, fields: Fields | undefined, locale: Locale): [string, Json][] {
  return Object.entries(root ?? {}).map(([name, value]) => {
    const field = fields?.get(name);
    const read = field?.type === "money" ? readValues(field, root, { lenient: true }) : [];
    const [only] = Array.isArray(read) ? read : [];
    return [name, only?.kind === "money" ? formatMoney(only.money, locale) : value];
  });
}

/** Space at either end would not be seen without quotes. */
function textOf(value: Json): string {
  const isBare = typeof value === "string" && value !== "" && value === value.trim();
  return isBare ? value : JSON.stringify(value);
}
