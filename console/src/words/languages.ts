import type { Locale } from "../../../src/policy/locale.ts";

/** English sets the shape. A word that Portuguese lacks, or has in excess, fails the type check. */
export function inBoth<Words>(en: Words, portuguese: NoInfer<Words>): Record<Locale, Words> {
  return { en, "pt-BR": portuguese };
}
