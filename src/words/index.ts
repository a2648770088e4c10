import type { Locale } from "../policy/locale.ts";
import * as languages from "./languages.ts";

/** English sets the shape. A word that another language lacks fails the type check. */
export type Words = typeof languages.en;

export const words: Record<Locale, Words> = languages;
