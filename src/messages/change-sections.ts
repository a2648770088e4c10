import type { Action } from "../actions/action.ts";
import type { ExposureTotals, PolicyEdit, PolicyWeighing } from "../actions/changes/weighing.ts";
import { isJsonObject } from "../json/value.ts";
import type { Locale } from "../policy/locale.ts";
import { words } from "../words/index.ts";

/** A heading of ours over lines that may hold an author's text, with hidden marks not escaped. */
export interface Section {
  heading: string;
  lines: string[];
}

/** All of a change to the gate, as the console, the terminal and the channels show it. */
export function changeSections(
  { change, args }: Pick<Action, "change" | "args">,
  locale: Locale,
): Section[] {
  if (change === undefined || !isJsonObject(args)) return [];
  const say = words[locale].changes;
  const labels: Record<string, string> = say.labels;
  const { looser, translated, diff, exposure, backtest, rollback, ...rest } = args;
  const lines = Object.entries(rest).map(
    ([name, value]) => `${labels[name] ?? name}: ${[value].flat().join(", ") || say.none}`,
  );
  const own = { heading: say.heading, lines: rollback ? [say.isRollback, ...lines] : lines };
  if (change !== "policy") return [own];
  const weighed = { looser, translated, diff, exposure, backtest } as PolicyWeighing;
  return [
    { heading: say.looser, lines: locale === "en" ? weighed.looser : weighed.translated[locale] },
    { heading: say.exposure, lines: exposureLines(weighed.exposure, locale) },
    { heading: say.backtest, lines: backtestLines(weighed.backtest, locale) },
    { heading: say.diff, lines: weighed.diff.map((edit) => wordEdit(edit, locale)) },
    own,
  ];
}

/** `Tool refund, rule 1, if › amount › max went from 50 to 100`. */
export function wordEdit({ at, was, now }: PolicyEdit, locale: Locale): string {
  const say = words[locale].changes;
  const place = at
    .replace(
      /^(tools|budgets|classes|tenants)\.([^.]+)(\.)?/,
      (_, top: keyof typeof say.places, name, more) =>
        `${say.places[top]} ${name}${more ? ", " : ""}`,
    )
    .replace(
      /(?<=, )rules\[(\d+)\](\.)?/,
      (_, index, more) => say.rule(Number(index) + 1) + (more ? ", " : ""),
    )
    .replaceAll(".", " › ");
  if (was === undefined) return say.added(place, now ?? "");
  return now === undefined ? say.removed(place, was) : say.changed(place, was, now);
}

export function exposureLines(
  { before, after }: PolicyWeighing["exposure"],
  locale: Locale,
): string[] {
  const say = words[locale].changes;
  const number = (most: number | null) => most?.toLocaleString(locale) ?? say.unbounded;
  const money = (totals: ExposureTotals) =>
    Object.entries(totals.money)
      .map(
        ([currency, most]) => `${number(most)} (${currency === "*" ? say.anyCurrency : currency})`,
      )
      .join(", ") || say.none;
  const line = (label: string, textOf: (totals: ExposureTotals) => string) => {
    const [was, now = ""] = [before, after].map((each) => (each ? textOf(each) : say.unknown));
    return `${label}: ${after && was === now ? say.asBefore(now) : `${was} → ${now}`}`;
  };
  return [line(say.money, money), line(say.writes, ({ writes }) => number(writes))];
}

function backtestLines({ calls, differences }: PolicyWeighing["backtest"], locale: Locale) {
  const say = words[locale].changes;
  if (calls === 0) return [say.noCalls];
  const moved = differences.reduce((sum, each) => sum + each.calls, 0);
  return [
    say.replayed(calls.toLocaleString(locale), moved.toLocaleString(locale)),
    ...differences.map(({ tool, calls, from, to }) =>
      say.moved(tool, calls.toLocaleString(locale), say.verdicts[from], say.verdicts[to]),
    ),
  ];
}
