import type { DrillReason } from "../actions/reason.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import { visible } from "./visible.ts";

/** Tells the reviewer that it was a drill, how it went, and what there was to notice. */
export function wordDrill({ code, flaw, argument = "", text }: DrillReason, locale: Locale) {
  const say = words[locale].drills;
  const planted = flaw === "written" ? undefined : say.flaws[flaw](visible(argument));
  const lesson = text && `${say.lesson}: "${visible(text.replace(/\s+/g, " "))}"`;
  return [say[code], planted, lesson].filter(Boolean).join(" ");
}
