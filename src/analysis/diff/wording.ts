import { wordOneCondition } from "../../messages/appeal-rules.ts";
import { formatDuration } from "../../messages/format.ts";
import type { Locale } from "../../policy/locale.ts";
import type { Rule } from "../../policy/rule.ts";
import { words } from "../../words/index.ts";

export type Say = ReturnType<typeof wordingIn>;

/** The findings' words in one language. Which findings there are does not depend on it. */
export function wordingIn(locale: Locale) {
  const { looser, rules } = words[locale];
  return {
    ...looser,
    per: rules.per,
    duration: (ms: number) => formatDuration(ms, locale),
    /** The policy's notation is English, so other readers get it in words. */
    condition(rule: Rule): string {
      if (locale === "en") return rule.text;
      const parts = rule.conditions.map((each) => wordOneCondition(each, rule, locale));
      if (rule.cel) parts.push(rules.expression(rule.cel.text));
      return parts.join(rules.and) || rules.always;
    },
  };
}
