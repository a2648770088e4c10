import { Download } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import {
  type Decided,
  outcomes,
  type Report,
  type ReviewerRow,
  type Row,
} from "../../../src/insight/report/shape.ts";
import { reportWords } from "../../../src/insight/report/wording.ts";
import { Pair } from "../action/value.tsx";
import { useFormat, useWords } from "../app/reader.ts";
import { useOnce } from "../app/server.ts";
import { brief } from "../ui/action-row.tsx";
import { Select } from "../ui/controls.tsx";
import { Badge, Card, Loaded, Notice, Page } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { common } from "../words/common.ts";
import { oversight } from "../words/oversight.ts";

const periods = [7, 30, 90, 365];

const decisionsOf = (row: Omit<Decided, "name" | "rates" | "timeToDecide">) =>
  outcomes.reduce((sum, name) => sum + row[name], 0);

export function Insights() {
  const w = useWords(oversight);
  const [since, setSince] = useState("30d");
  const report = useOnce<Report>(`v1/report?since=${since}`);
  const tools = (
    <div className="buttons">
      <Select
        bare
        label={w.period}
        value={since}
        onChange={setSince}
        options={periods.map((days) => [`${days}d`, w.lastDays(days)])}
      />
      {["html", "csv"].map((kind) => (
        <a key={kind} className="button plain" href={`console/v1/report.${kind}?since=${since}`}>
          <Download />
          {kind.toUpperCase()}
        </a>
      ))}
    </div>
  );
  return (
    <Page title={useWords(common).pages.insights} lead={w.insightsLead} tools={tools}>
      <Loaded query={report}>{(data) => <Figures report={data} />}</Loaded>
    </Page>
  );
}

function Figures({ report }: { report: Report }) {
  const r = useWords(reportWords);
  const { count, locale, time } = useFormat();
  const { total, flags, drills, incidents } = report;
  const percent = new Intl.NumberFormat(locale, { style: "percent" });
  const drilled = drills.caught + drills.missed;
  return (
    <>
      <dl className="card figures">
        {(["allowed", "asked", "blocked"] as const).map((name) => (
          <Pair key={name} name={r[name]}>
            {count(total[name])}
          </Pair>
        ))}
        {total.rates && (
          <Pair name={r.refused}>{percent.format(total.rates.rejected + total.rates.edited)}</Pair>
        )}
        {total.timeToDecide && <Pair name={r.median}>{brief(total.timeToDecide.median)}</Pair>}
        {drilled > 0 && (
          <Pair name={r.drillsCaught}>{r.outOf(count(drills.caught), count(drilled))}</Pair>
        )}
      </dl>
      {flags.length === 0 && <Notice tone="good">{r.noFlags}</Notice>}
      {flags.map(({ code, subject, message }) => (
        <Notice key={`${code} ${subject}`} tone="warn">
          <strong>{r.kinds[code]}</strong>
          <p>
            <Text>{message}</Text>
          </p>
        </Notice>
      ))}
      {decisionsOf(total) > 0 ? (
        <Trend trend={report.trend} />
      ) : (
        <p className="muted">{r.nothing}</p>
      )}
      {(["queues", "reviewers", "tools"] as const).map((section) => (
        <Table key={section} section={section} rows={report[section]} />
      ))}
      {incidents.count > 0 && (
        <Card title={r.incidents}>
          <ol className="steps">
            {incidents.items.map(({ action, tool, unattended, markedAt }) => (
              <li key={action}>
                <span>
                  <Link href={`/actions/${action}`}>
                    <Text>{tool}</Text>
                  </Link>{" "}
                  <Badge>{unattended ? r.unattended : r.afterApproval}</Badge>
                </span>
                <time>{time(markedAt)}</time>
              </li>
            ))}
          </ol>
        </Card>
      )}
    </>
  );
}

function Trend({ trend: { days, points } }: Pick<Report, "trend">) {
  const r = useWords(reportWords);
  const day = new Intl.DateTimeFormat(useFormat().locale, {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
  const dayOf = (point: { start: string } | undefined) =>
    point && day.format(new Date(point.start));
  const most = Math.max(1, ...points.map(decisionsOf));
  const legend = (
    <p className="meta legend">
      {outcomes.map((name) => (
        <span key={name}>
          <i className={name} />
          {r[name]}
        </span>
      ))}
    </p>
  );
  return (
    <Card title={r.trend(days)} tools={legend}>
      <div className="trend">
        {points.map((point) => {
          const label = `${dayOf(point)}: ${outcomes.map((name) => `${r[name]} ${point[name]}`).join(", ")}`;
          return (
            <div key={point.start} role="img" aria-label={label} title={label}>
              {outcomes.map((name) => (
                <i
                  key={name}
                  className={name}
                  style={{ height: `${(point[name] * 100) / most}%` }}
                />
              ))}
            </div>
          );
        })}
      </div>
      <p className="heading">
        <time>{dayOf(points[0])}</time>
        <time>{dayOf(points.at(-1))}</time>
      </p>
    </Card>
  );
}

function Table({
  section,
  rows,
}: {
  section: "queues" | "reviewers" | "tools";
  rows: (Row | ReviewerRow)[];
}) {
  const r = useWords(reportWords);
  const { count } = useFormat();
  if (rows.length === 0) return null;
  const columns = {
    queues: outcomes,
    reviewers: ["approved", "edited", "rejected", "hasty"] as const,
    tools: ["allowed", "blocked", ...outcomes] as const,
  }[section];
  return (
    <Card title={r.sections[section]}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it. */}
      <div className="numbers" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>{r.names[section]}</th>
              {columns.map((name) => (
                <th key={name}>{r[name]}</th>
              ))}
              <th>{r.median}</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row: Decided & Partial<Row & ReviewerRow>) => (
              <tr key={row.name}>
                <th scope="row">
                  <Text>{row.name}</Text>
                </th>
                {columns.map((name) => (
                  <td key={name}>{count(row[name] ?? 0)}</td>
                ))}
                <td>{row.timeToDecide ? brief(row.timeToDecide.median) : "–"}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
