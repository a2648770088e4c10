import { isJsonObject, type Json } from "../json/value.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";
import { visible } from "./visible.ts";

/** One line that says what a change to the gate would do. */
export function summarizeChange(kind: string, args: Json, locale: Locale): string {
  const summaries: Record<string, (shown: Record<string, string>) => string> =
    words[locale].changes.summaries;
  const shown = Object.entries(isJsonObject(args) ? args : {}).map(([name, value]) => [
    name,
    [value].flat().join(", "),
  ]);
  return visible(summaries[kind]?.(Object.fromEntries(shown)) ?? kind);
}
