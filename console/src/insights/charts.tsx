import { useState } from "react";
import { axisTop, stack, sumOf } from "../../../src/oversight/report/chart.ts";
import type { Figures } from "../../../src/oversight/report/figures.ts";
import { type Outcomes, outcomes, type Report } from "../../../src/oversight/report/shape.ts";
import { Checkbox } from "../ui/controls.tsx";
import { Card } from "../ui/page.tsx";
import { Table } from "./table.tsx";
import { useInsightsWords } from "./words.ts";

const MOST_DATES = 4;
/** In percent of the width. A date further right would spill out of a narrow card. */
const LAST_DATE_AT = 92;

// Lengths are percentages, so that a chart fills any width while its text keeps one size.

export function Trend({ trend, figures }: { trend: Report["trend"]; figures: Figures }) {
  const w = useInsightsWords();
  const { words, count, date } = figures;
  const [asTable, setAsTable] = useState(false);
  const title = words.trend(trend.days);
  const rows = trend.points.map((point) => ({
    key: point.start,
    name: date(point.start),
    cells: outcomes.map((outcome) => count(point[outcome])),
  }));
  const headings = [w.from, ...outcomes.map((outcome) => words[outcome])];
  return (
    <Card title={title} lead={figures.period}>
      {asTable ? (
        <Table numeric label={title} headings={headings} rows={rows} />
      ) : (
        <Columns title={title} points={trend.points} figures={figures} />
      )}
      <Checkbox label={w.asTable} checked={asTable} onChange={setAsTable} />
    </Card>
  );
}

interface ColumnsProps {
  title: string;
  points: Report["trend"]["points"];
  figures: Figures;
}

function Columns({ title, points, figures: { words, count, date } }: ColumnsProps) {
  const top = axisTop(Math.max(...points.map(sumOf)));
  const slot = 100 / points.length;
  const everyNth = Math.ceil(points.length / MOST_DATES);
  const totals = outcomes.map((outcome) => {
    const total = points.reduce((sum, point) => sum + point[outcome], 0);
    return { outcome, text: `${words[outcome]} ${count(total)}` };
  });
  const label = `${title}: ${totals.map(({ text }) => text).join(", ")}`;
  return (
    <>
      <div className="plot">
        <svg role="img" aria-label={label}>
          {[0, 50, 100].map((y) => (
            <g key={y}>
              <line x2="100%" y1={`${y}%`} y2={`${y}%`} />
              <text x={-8} y={`${y}%`} dy={4} textAnchor="end">
                {count((top * (100 - y)) / 100)}
              </text>
            </g>
          ))}
          {points.map((point, index) => (
            <g key={point.start}>
              {stack(point, top).map(({ outcome, start, size }) => (
                <rect
                  key={outcome}
                  className={`fill-${outcome}`}
                  x={`${(index + 0.15) * slot}%`}
                  width={`${slot * 0.7}%`}
                  y={`${100 - start - size}%`}
                  height={`${size}%`}
                >
                  <title>{`${date(point.start)}, ${words[outcome]}: ${count(point[outcome])}`}</title>
                </rect>
              ))}
              {index % everyNth === 0 && (index + 0.5) * slot < LAST_DATE_AT && (
                <text x={`${(index + 0.5) * slot}%`} y="100%" dy={18} textAnchor="middle">
                  {date(point.start, "none")}
                </text>
              )}
            </g>
          ))}
        </svg>
      </div>
      <ul className="legend">
        {totals.map(({ outcome, text }) => (
          <li key={outcome}>
            <svg aria-hidden="true">
              <rect className={`fill-${outcome}`} width="100%" height="100%" rx={2} />
            </svg>
            {text}
          </li>
        ))}
      </ul>
    </>
  );
}

export function Waits({ figures: { words, count, waits } }: { figures: Figures }) {
  const most = Math.max(...waits.map(({ decisions }) => decisions), 1);
  return (
    <Card title={words.timeToDecide} lead={words.decisions}>
      <ul className="waits">
        {waits.map(({ label, decisions }) => (
          <li key={label}>
            <span>{label}</span>
            <svg aria-hidden="true">
              <rect width={`${(decisions / most) * 100}%`} height="100%" rx={2} />
            </svg>
            <strong>{count(decisions)}</strong>
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** Hidden from screen readers, since the cells beside it give the same shares. */
export function Shares({ rates }: { rates: Outcomes }) {
  return (
    <svg className="shares" aria-hidden="true">
      {stack(rates, 1).map(({ outcome, start, size }) => (
        <rect
          key={outcome}
          className={`fill-${outcome}`}
          x={`${start}%`}
          width={`${size}%`}
          height="100%"
        />
      ))}
    </svg>
  );
}
