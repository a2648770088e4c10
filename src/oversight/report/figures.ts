import { timeUnits } from "../../messages/format.ts";
import { visible } from "../../messages/visible.ts";
import type { Locale } from "../../policy/locale.ts";
import type { Words } from "../../words/index.ts";
import { type Decided, outcomes, type Report, type ReviewerRow, type Row } from "./shape.ts";

export const sections = ["tools", "classes", "queues", "tenants", "reviewers"] as const;

export type Section = (typeof sections)[number];

const NONE = "–";

/** A report's figures as text, the same in the terminal, the export and the console. */
export function figuresOf(report: Report, locale: Locale, words: Words["report"]) {
  const count = (value: number) => value.toLocaleString(locale);
  const percent = (share: number | null | undefined) =>
    share?.toLocaleString(locale, { style: "percent", maximumFractionDigits: 1 }) ?? NONE;
  const time = (ms: number | undefined) => {
    if (ms === undefined) return NONE;
    const [unit, size] = timeUnits.find(([, size]) => ms >= size) ?? timeUnits[3];
    return (ms / size).toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });
  };
  const date = (at: string | number, year: "numeric" | "none" = "numeric") =>
    new Date(at).toLocaleDateString(locale, {
      timeZone: "UTC",
      year: year === "none" ? undefined : year,
      month: "short",
      day: "numeric",
    });
  const caught = ({ caught, missed }: Pick<ReviewerRow, "caught" | "missed">) =>
    caught + missed > 0 ? words.outOf(count(caught), count(caught + missed)) : NONE;
  const decisions = ({ approved, edited, rejected }: Decided) => approved + edited + rejected;

  function cellsOf(row: Row | ReviewerRow, section: Section): [heading: string, text: string][] {
    const rates = outcomes.map((outcome): [string, string] => [
      words[outcome],
      percent(row.rates?.[outcome]),
    ]);
    const times: [string, string][] = [
      [words.median, time(row.timeToDecide?.median)],
      [words.p90, time(row.timeToDecide?.p90)],
    ];
    if ("hasty" in row) {
      return [
        [words.decisions, count(decisions(row))],
        // Nobody in particular lets an ask expire.
        ...rates.slice(0, -1),
        ...times,
        [words.hasty, count(row.hasty)],
        [words.drillsCaught, caught(row)],
      ];
    }
    const calls =
      section === "queues"
        ? (["asked"] as const)
        : verdicts.filter((each) => (each !== "covered" && each !== "observed") || total[each] > 0);
    return [...calls.map((v): [string, string] => [words[v], count(row[v])]), ...rates, ...times];
  }

  const { total, drills } = report;
  const expiredDrills = drills.expired > 0 ? words.drillsExpired(count(drills.expired)) : "";
  return {
    words,
    count,
    date,
    period: words.period(date(report.since), date(Date.parse(report.until) - 1)),
    headlines: [
      {
        label: words.asked,
        value: count(total.asked),
        note: `${words.calls}: ${count(verdicts.reduce((sum, each) => sum + total[each], 0))}`,
      },
      {
        label: words.refused,
        value: percent(total.rates && total.rates.edited + total.rates.rejected),
        note: `${words.expired}: ${percent(total.rates?.expired)}`,
      },
      {
        label: words.median,
        value: time(total.timeToDecide?.median),
        note: `${words.p90}: ${time(total.timeToDecide?.p90)}`,
      },
      {
        label: words.drillsCaught,
        value: percent(drills.catchRate),
        note: [drills.catchRate !== null && caught(drills), expiredDrills]
          .filter(Boolean)
          .join(", "),
      },
    ],
    waits: report.waits.map(({ below, decisions }, index) => {
      const from = report.waits[index - 1]?.below;
      if (!from) return { label: words.under(time(below ?? 0)), decisions };
      const label = below ? words.between(time(from), time(below)) : words.over(time(from));
      return { label, decisions };
    }),
    /** `headings` name the `cells`, which follow each row's name. */
    table(section: Section) {
      const all: (Row | ReviewerRow)[] = report[section];
      const rows = all.map((row) => ({
        name: visible(row.name),
        rates: row.rates,
        cells: cellsOf(row, section).map(([, text]) => text),
      }));
      const headings = all[0] ? cellsOf(all[0], section).map(([heading]) => heading) : [];
      return { title: words.sections[section], name: words.names[section], headings, rows };
    },
    incidents: report.incidents.items.map(({ action, tool, unattended, markedAt }) => ({
      action,
      cells: [visible(tool), unattended ? words.unattended : words.afterApproval, date(markedAt)],
    })),
  };
}

const verdicts = ["allowed", "covered", "observed", "asked", "blocked"] as const;

export type Figures = ReturnType<typeof figuresOf>;
