import { LogOut } from "lucide-react";
import { useState } from "react";
import type { PreferencesInput } from "../../../src/people/inputs.ts";
import { locales } from "../../../src/policy/locale.ts";
import { useMe, useWords } from "../app/reader.ts";
import { call, useChange } from "../app/server.ts";
import { applyTheme, savedTheme, type Theme, themes } from "../app/theme.ts";
import { Button, Checkbox, Select } from "../ui/controls.tsx";
import { Page, Problem } from "../ui/page.tsx";
import { words } from "../words/index.ts";
import { Passkeys } from "./passkeys.tsx";

export function Settings() {
  const w = useWords("access");
  const me = useMe();
  const [theme, setTheme] = useState(savedTheme);
  const save = useChange((input: PreferencesInput) => call("setPreferences", input));
  // Loading the page afresh leaves nothing that the person saw in memory.
  const signOut = useChange(() => call("signOut").then(() => location.assign(document.baseURI)));
  const shown = { ...me, ...(save.isPending ? save.variables : {}) };
  const zones = [...new Set([me.timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const choose = (next: Theme) => {
    applyTheme(next);
    setTheme(next);
  };
  return (
    <Page
      title={useWords("common").settings}
      lead={[me.email, ...me.roles].join(" · ")}
      tools={
        <Button icon={LogOut} onPress={() => signOut.mutate()}>
          {w.signOut}
        </Button>
      }
    >
      <Problem error={save.error ?? signOut.error} />
      <div className="card padded narrow">
        <Select
          label={w.language}
          value={shown.locale ?? me.locale}
          onChange={(locale) => save.mutate({ locale })}
          options={locales.map((locale) => [locale, words[locale].common.languageName])}
        />
        <Select
          label={w.timeZone}
          value={shown.timeZone ?? me.timeZone}
          onChange={(timeZone) => save.mutate({ timeZone })}
          options={zones.map((zone) => [zone, zone.replaceAll("_", " ")])}
        />
        <Select
          label={w.theme}
          value={theme}
          onChange={choose}
          options={themes.map((each) => [each, w.themes[each]])}
        />
        <Checkbox
          label={w.amAway}
          hint={w.awayHint}
          checked={shown.away ?? false}
          onChange={(away) => save.mutate({ away })}
        />
      </div>
      <Passkeys />
    </Page>
  );
}
