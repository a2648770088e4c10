import type { DrillReason, LifecycleReason, Reason } from "../actions/reason.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import { wordPolicyReason } from "./policy-reason.ts";
import { visible } from "./visible.ts";

function isLifecycle(
  reason: Reason,
): reason is Exclude<LifecycleReason, { code: "standing" | "observed" }> {
  return Object.hasOwn(words.en.reasons, reason.code);
}

/** A person's own words, set apart from the gate's. */
export function quoted(text: string | undefined, locale: Locale): string {
  return text ? ` ${words[locale].reasons.given}: "${visible(text.replace(/\s+/g, " "))}".` : "";
}

export function wordReason(reason: Reason, locale: Locale): string {
  if ("flaw" in reason) return wordDrill(reason, locale);
  if (reason.code === "standing")
    return words[locale].standing.covered(visible(reason.by), reason.approval);
  if (reason.code === "observed") {
    return `${words[locale].observe.would[reason.decision]} ${wordReason(reason.cause, locale)}`;
  }
  if (!isLifecycle(reason)) return wordPolicyReason(reason, locale);
  if ("cause" in reason)
    return `${wordReason(reason.cause, locale)} ${words[locale].reasons[reason.code]}`;
  return (
    words[locale].reasons[reason.code] + quoted("text" in reason ? reason.text : undefined, locale)
  );
}

/** Tells the reviewer that it was a drill, how it went, and what there was to notice. */
function wordDrill({ code, flaw, argument = "", text }: DrillReason, locale: Locale) {
  const say = words[locale].drills;
  const planted = flaw === "written" ? undefined : say.flaws[flaw](visible(argument));
  const lesson = text && `${say.lesson}: "${visible(text.replace(/\s+/g, " "))}"`;
  return [say[code], planted, lesson].filter(Boolean).join(" ");
}
