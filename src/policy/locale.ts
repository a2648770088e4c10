export const locales = ["en", "pt-BR"] as const;

export type Locale = (typeof locales)[number];

/** How to write words, money and times for one reader. */
export interface Reader {
  locale: Locale;
  timeZone: string;
}
