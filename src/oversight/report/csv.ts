import { visible } from "../../messages/visible.ts";
import { sections } from "./figures.ts";
import { outcomes, type Report, type ReviewerRow, type Row } from "./shape.ts";

const columns = [
  "section",
  "name",
  "allowed",
  "asked",
  "blocked",
  ...outcomes,
  ...outcomes.map((outcome) => `${outcome}_rate` as const),
  "median_seconds",
  "p90_seconds",
  "hasty",
  "caught",
  "missed",
  "note",
  "covered",
  "observed",
] as const;

type CsvRow = Partial<Record<(typeof columns)[number], string | number | undefined>>;

/** One table, which a spreadsheet can filter by `section`. The mark makes Excel read it as UTF-8. */
export function reportCsv(report: Report): string {
  const { drills, incidents } = report;
  const lines: CsvRow[] = [
    { ...lineOf(report.total), section: "total", note: `From ${report.since} to ${report.until}` },
    ...sections.flatMap((section) => report[section].map((row) => ({ ...lineOf(row), section }))),
    { ...drills, section: "drills" },
    ...incidents.items.map(({ action, tool, unattended, markedAt }) => ({
      section: "incidents",
      name: tool,
      note: `${action} ran ${unattended ? "unattended" : "after an approval"}; marked ${markedAt}`,
    })),
    ...report.flags.map(({ subject, message }) => ({
      section: "flags",
      name: subject,
      note: message,
    })),
  ];
  const rows = lines.map((line) => columns.map((column) => cell(line[column])).join(","));
  return `\ufeff${[columns.join(","), ...rows].join("\r\n")}\r\n`;
}

function lineOf({ rates, timeToDecide, ...counts }: Row | ReviewerRow): CsvRow {
  const line: CsvRow = { ...counts };
  for (const outcome of outcomes) {
    if (rates) line[`${outcome}_rate`] = Number(rates[outcome].toFixed(4));
  }
  if (!timeToDecide) return line;
  const { median, p90 } = timeToDecide;
  return { ...line, median_seconds: median / 1000, p90_seconds: p90 / 1000 };
}

/** What a spreadsheet would take for a formula, a number, a date or a truth value. */
const notPlainText =
  /^(?:\P{L}|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\W?\d)/iu;

function cell(value: string | number | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  // Where the list separator is a semicolon, whatever follows one starts a cell of its own.
  const text = visible(value).replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");
  return `"${notPlainText.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}
