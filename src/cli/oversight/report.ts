import { Option } from "commander";
import { reportCsv } from "../../oversight/report/csv.ts";
import { figuresOf, sections } from "../../oversight/report/figures.ts";
import { reportHtml } from "../../oversight/report/html.ts";
import { type PeriodInput, readPeriod } from "../../oversight/report/period.ts";
import { buildReport } from "../../oversight/report/report.ts";
import type { Report } from "../../oversight/report/shape.ts";
import { type Locale, locales } from "../../policy/locale.ts";
import { words as languages } from "../../words/index.ts";
import { card, hanging } from "../card.ts";
import type { Define } from "../commands.ts";
import { print, printJson, printList } from "../output.ts";
import { withStore } from "../store.ts";

interface Options extends PeriodInput {
  tenant?: string;
  locale: Locale;
  anonymous?: boolean;
  strict?: boolean;
  json?: boolean;
  html?: boolean;
  csv?: boolean;
}

export const report: Define = (command) => {
  command
    .option("--since <time>", "from 2026-10-01 on, or for the last 30d (default: 90d)")
    .option("--until <time>", "up to and including 2026-12-31")
    .option("--quarter <quarter>", "a calendar quarter, such as 2026-Q4")
    .option("--tenant <name>", "only this tenant's")
    .addOption(new Option("--locale <locale>", "the language").choices(locales).default("en"))
    .option("--anonymous", "name reviewers by their opaque ids")
    .option("--strict", "exit 1 if anything is flagged")
    .addOption(new Option("--json", "print JSON").conflicts(["html", "csv"]))
    .addOption(new Option("--html", "print one page, with charts").conflicts("csv"))
    .option("--csv", "print one table, for a spreadsheet")
    .action(async (options: Options) => {
      const { locale, anonymous } = options;
      const built = await withStore(command, async (core) => {
        const period = readPeriod(options, core.now());
        const tenants = await core.records.tenants(options.tenant);
        return buildReport(core, { tenants, period, locale, anonymous });
      });
      if (options.json) printJson(built);
      else if (options.html) process.stdout.write(reportHtml(built, locale));
      else if (options.csv) process.stdout.write(reportCsv(built));
      else printReport(built, locale);
      if (options.strict && built.flags.length > 0) process.exitCode = 1;
    });
};

function printReport(built: Report, locale: Locale): void {
  const figures = figuresOf(built, locale, languages[locale].report);
  const { words } = figures;
  print(
    card(
      `${words.title}, ${figures.period}`,
      figures.headlines.map(({ label, value, note }) => [
        label,
        note ? `${value} (${note})` : value,
      ]),
    ),
  );
  print(`\n${built.flags.length > 0 ? words.flags : words.noFlags}`);
  for (const { message } of built.flags) print(hanging("  ! ", "    ", [message]).join("\n"));

  for (const section of sections) {
    const { name, headings, rows } = figures.table(section);
    printTable(
      [name, ...headings],
      rows.map((row) => [row.name, ...row.cells]),
    );
  }
  printTable(
    [words.incidents, words.names.tools, words.ran, words.marked],
    figures.incidents.map(({ action, cells }) => [action, ...cells]),
  );
}

/** A table that is too wide for the terminal comes in parts, each of which repeats the names. */
function printTable(headings: string[], rows: string[][]): void {
  if (rows.length === 0) return;
  const widths = headings.map((heading, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), heading.length),
  );
  const room = process.stdout.columns || Infinity;
  const widthOf = (columns: number[]) =>
    columns.reduce((sum, at) => sum + (widths[at] ?? 0) + 2, -2);
  const parts: number[][] = [];
  for (let at = 1; at < headings.length; at++) {
    const part = parts.at(-1);
    if (part && widthOf([...part, at]) <= room) part.push(at);
    else parts.push([0, at]);
  }
  for (const columns of parts) {
    print("");
    printList(rows, false, "", (row) =>
      Object.fromEntries(columns.map((at) => [headings[at], row[at] ?? ""])),
    );
  }
}
