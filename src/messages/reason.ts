import type { LifecycleReason, Reason } from "../actions/reason.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import { wordDrill } from "./drill.ts";
import { wordPolicyReason } from "./policy-reason.ts";
import { visible } from "./visible.ts";

function isLifecycle(reason: Reason): reason is LifecycleReason {
  return Object.hasOwn(words.en.reasons, reason.code);
}

/** A person's own words, set apart from the gate's. */
export function quoted(text: string | undefined, locale: Locale): string {
  return text ? ` ${words[locale].reasons.given}: "${visible(text.replace(/\s+/g, " "))}".` : "";
}

export function wordReason(reason: Reason, locale: Locale): string {
  if ("flaw" in reason) return wordDrill(reason, locale);
  if (!isLifecycle(reason)) return wordPolicyReason(reason, locale);
  if ("cause" in reason)
    return `${wordReason(reason.cause, locale)} ${words[locale].reasons[reason.code]}`;
  return (
    words[locale].reasons[reason.code] + quoted("text" in reason ? reason.text : undefined, locale)
  );
}
