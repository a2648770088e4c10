import type { UseQueryResult } from "@tanstack/react-query";
import { urlOf } from "../app/server.ts";
import { useInsightsWords, useReportWords } from "./words.ts";
import "../styles/insights.css";
import { ChartColumn, Download } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { type Figures, figuresOf } from "../../../src/oversight/report/figures.ts";
import type { Flag, Report } from "../../../src/oversight/report/shape.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { Button, Select } from "../ui/controls.tsx";
import { Badge, Card, Empty, Loaded, Notice, Page } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { Breakdown } from "./breakdown.tsx";
import { Trend, Waits } from "./charts.tsx";
import { Drills } from "./drills.tsx";
import { Table } from "./table.tsx";

const FLAGS_AT_FIRST = 6;
const QUARTERS = 4;

export function InsightsPage() {
  const reportWords = useReportWords();
  const w = useInsightsWords();
  const { locale } = useFormat();
  const { now, seesTenant } = useMe();
  const [period, setPeriod] = useState("since=90d");
  const query = { ...Object.fromEntries(new URLSearchParams(period)), locale };
  // The OpenAPI document leaves a flag's own fields open.
  const report = useLive("oversight", query) as UseQueryResult<Report>;
  const today = new Date(now);
  const latest = today.getUTCFullYear() * 4 + Math.floor(today.getUTCMonth() / 3);
  const options = [
    ...[7, 30, 90].map((days) => [`since=${days}d`, w.lastDays(days)] as const),
    ...Array.from({ length: QUARTERS }, (_, back) => {
      const [year, number] = [Math.floor((latest - back) / 4), ((latest - back) % 4) + 1];
      return [`quarter=${year}-Q${number}`, w.quarter(number, year)] as const;
    }),
  ];
  const tools = (
    <div className="insight-tools">
      <Select bare label={w.period} value={period} onChange={setPeriod} options={options} />
      {["HTML", "CSV"].map((format) => (
        <a
          key={format}
          className="button plain"
          href={urlOf(format === "HTML" ? "oversightHtml" : "oversightCsv", query)}
          aria-label={w.download(format)}
          download
        >
          <Download />
          {format}
        </a>
      ))}
    </div>
  );
  return (
    <Page title={useWords("common").pages.insights} lead={w.lead} tools={seesTenant && tools}>
      <Loaded query={report}>
        {(data) => <Findings report={data} figures={figuresOf(data, locale, reportWords)} />}
      </Loaded>
      {seesTenant && (report.data || report.error) && <Drills />}
    </Page>
  );
}

function Findings({ report, figures }: { report: Report; figures: Figures }) {
  const { words } = figures;
  return (
    <>
      <dl className="headlines">
        {figures.headlines.map(({ label, value, note }) => (
          <div key={label} className="card">
            <dt className="eyebrow">{label}</dt>
            <dd className="headline">{value}</dd>
            <dd className="muted">{note}</dd>
          </div>
        ))}
      </dl>
      <Flags flags={report.flags} figures={figures} />
      {report.total.rates ? (
        <div className="charts">
          <Trend trend={report.trend} figures={figures} />
          <Waits figures={figures} />
        </div>
      ) : (
        <Empty icon={ChartColumn} title={words.nothing} hint={figures.period} />
      )}
      {report.tools.length + report.reviewers.length > 0 && <Breakdown figures={figures} />}
      {report.incidents.count > 0 && <Incidents count={report.incidents.count} figures={figures} />}
    </>
  );
}

function Flags({ flags, figures: { words, count } }: { flags: Flag[]; figures: Figures }) {
  const w = useInsightsWords();
  const [all, setAll] = useState(false);
  if (flags.length === 0) return <Notice tone="good">{words.noFlags}</Notice>;
  const more = !all && flags.length > FLAGS_AT_FIRST && (
    <Button look="quiet" onPress={() => setAll(true)}>
      {w.showAllFlags(count(flags.length))}
    </Button>
  );
  return (
    <Card title={words.flags} tools={more}>
      <ul className="findings">
        {flags.slice(0, all ? undefined : FLAGS_AT_FIRST).map(({ code, subject, message }) => (
          <li key={`${code} ${subject}`}>
            <Badge tone={code === "stale_score" ? "neutral" : "warn"}>{words.kinds[code]}</Badge>
            <Text>{message}</Text>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Incidents({ count, figures }: { count: number; figures: Figures }) {
  const w = useInsightsWords();
  const { words } = figures;
  const rows = figures.incidents.map(({ action, cells: [tool = "", ...cells] }) => ({
    key: action,
    name: (
      <Link href={`/actions/${action}`}>
        <Text>{tool}</Text>
      </Link>
    ),
    cells,
  }));
  return (
    <Card title={`${words.incidents} (${figures.count(count)})`}>
      <Table
        label={words.incidents}
        headings={[words.names.tools, words.ran, words.marked]}
        rows={rows}
      />
      <p className="muted">
        {w.recalibrate} <code>askfirst recalibrate</code>.
      </p>
    </Card>
  );
}
