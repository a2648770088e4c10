import { type ReactNode, useEffect, useMemo } from "react";
import { I18nProvider } from "react-aria-components";
import type { Reader } from "../../../src/policy/locale.ts";
import { ReaderContext } from "./reader.ts";

export function InLanguage({ reader, children }: { reader: Reader; children: ReactNode }) {
  const { locale, timeZone } = reader;
  const steady = useMemo(() => ({ locale, timeZone }), [locale, timeZone]);
  useEffect(() => {
    document.documentElement.lang = locale;
  }, [locale]);
  return (
    <ReaderContext value={steady}>
      <I18nProvider locale={locale}>{children}</I18nProvider>
    </ReaderContext>
  );
}
