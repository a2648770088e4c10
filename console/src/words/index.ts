import { type Locale, locales } from "../../../src/policy/locale.ts";
import type { words as en } from "./en/index.ts";

/** English sets the shape. A word that another language lacks fails the type check. */
export type Words = typeof en;

/** Takes one file from each language's folder, by its path. */
export function byLocale<Part>(files: Record<string, Part>): Record<Locale, Part> {
  const entries = locales.map((locale) => {
    const found = Object.entries(files).find(([path]) => path.split("/").at(-2) === locale);
    if (!found) throw new Error(`The console has no words in ${locale}.`);
    return [locale, found[1]];
  });
  return Object.fromEntries(entries);
}

export const words = byLocale(
  import.meta.glob<Words>("./*/index.ts", { eager: true, import: "words" }),
);
