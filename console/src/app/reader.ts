import { createContext, use, useEffect, useState } from "react";
import { formatDuration, formatMoney, formatTime } from "../../../src/messages/format.ts";
import type { Me } from "../../../src/operations/console-replies.ts";
import type { Money } from "../../../src/policy/decision.ts";
import { type Locale, locales, type Reader } from "../../../src/policy/locale.ts";
import { type Words, words } from "../words/index.ts";

export const browserReader: Reader = {
  locale: locales.find((locale) => navigator.language.startsWith(locale.slice(0, 2))) ?? "en",
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
};

export const ReaderContext = createContext(browserReader);

/** `skew` is how far the gate's clock is ahead of this device's. */
export const MeContext = createContext<(Me & { skew: number }) | undefined>(undefined);

export function useMe() {
  const me = use(MeContext);
  if (!me) throw new Error("Nobody is signed in.");
  const isAdmin = me.roles.includes("admin");
  return { ...me, isAdmin, seesTenant: isAdmin || me.roles.includes("auditor") };
}

export function useLocale(): Locale {
  return use(ReaderContext).locale;
}

export function useWords<Part extends keyof Words>(part: Part): Words[Part] {
  return words[useLocale()][part];
}

export function useFormat() {
  const reader = use(ReaderContext);
  const { locale } = reader;
  return {
    ...reader,
    money: (money: Money) => formatMoney(money, locale),
    time(at: number | string) {
      const ms = new Date(at).getTime();
      return ms >= 0 ? formatTime(ms, reader) : words[locale].common.noTime;
    },
    duration: (ms: number) => formatDuration(ms, locale),
    count: (count: number) => count.toLocaleString(locale),
  };
}

/** The gate's time, ticking. */
export function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now() + useMe().skew;
}
