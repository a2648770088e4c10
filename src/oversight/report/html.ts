import { html, raw } from "hono/html";
import type { Locale } from "../../policy/locale.ts";
import { words as languages } from "../../words/index.ts";
import { axisTop, stack, sumOf } from "./chart.ts";
import { type Figures, figuresOf, type Section, sections } from "./figures.ts";
import { type Outcomes, outcomes, type Report } from "./shape.ts";

const style = `
body { font: 14px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; margin: 0 }
main { max-width: 68rem; margin: 0 auto; padding: 2rem 1.25rem }
h1 { margin: 0; font-size: 1.6rem } h2 { margin: 2rem 0 .6rem; font-size: 1.05rem }
.quiet, dt, thead th { color: #525c6b }
dl, .pair { display: grid; gap: 0 1.5rem; grid-template-columns: repeat(auto-fit, minmax(12rem, 1fr)) }
dl div { border-top: 2px solid #1c2330; padding: .5rem 0 } dd { margin: 0 }
.value { font-size: 1.6rem; font-weight: 600 }
.flags { list-style: none; padding: 0; margin: 0 }
.flags li { border-left: 3px solid #b45309; padding: .1rem .75rem; margin-bottom: .5rem; overflow-wrap: anywhere }
.scroll { overflow-x: auto } section { break-inside: avoid }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .5rem; border-bottom: 1px solid #dde1e7; text-align: right; font-weight: 400; white-space: nowrap }
thead th { white-space: normal; vertical-align: bottom }
th:first-child, .text * { text-align: left } tbody th { font-weight: 600 }
svg { overflow: visible } svg text { font-size: 12px; fill: #525c6b } line { stroke: #dde1e7 }
.trend { padding: .5rem 0 1.5rem 2.75rem } .legend { margin: 0 } .legend span { margin-right: 1rem; white-space: nowrap }
.approved { fill: #2b6cb0 } .edited { fill: #d69e2e } .rejected { fill: #9b2c2c } .expired { fill: #a0aec0 }
`;

/** One page with no script and nothing to fetch, to be filed or printed. */
export function reportHtml(report: Report, locale: Locale): string {
  const figures = figuresOf(report, locale, languages[locale].report);
  const { words } = figures;
  const flags = report.flags.map(
    ({ code, message }) => html`<li><strong>${words.kinds[code]}.</strong> ${message}</li>`,
  );
  const headlines = figures.headlines.map(
    ({ label, value, note }) =>
      html`<div><dt>${label}</dt><dd class="value">${value}</dd><dd class="quiet">${note}</dd></div>`,
  );
  return String(html`<!doctype html>
<html lang="${locale}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${words.title}: ${figures.period}</title>
<style>${raw(style)}</style>
</head>
<body><main>
<h1>${words.title}</h1>
<p class="quiet">${figures.period}</p>
<dl>${headlines}</dl>
<h2>${words.flags}</h2>
${flags.length > 0 ? html`<ul class="flags">${flags}</ul>` : html`<p>${words.noFlags}</p>`}
${report.total.rates ? charts(report, figures) : html`<p>${words.nothing}</p>`}
${sections.map((section) => table(figures, section))}
${incidents(report, figures)}
</main></body>
</html>
`);
}

function charts({ trend }: Report, { words, count, date, waits }: Figures) {
  const top = axisTop(Math.max(...trend.points.map(sumOf)));
  const slot = 100 / trend.points.length;
  const everyNth = Math.ceil(trend.points.length / 5);
  const grid = [0, 50, 100].map(
    (y) => html`<line x2="100%" y1="${y}%" y2="${y}%"/>
<text x="-6" y="${y}%" dy="4" text-anchor="end">${count((top * (100 - y)) / 100)}</text>`,
  );
  const columns = trend.points.map((point, index) => {
    const day = date(point.start, "none");
    const parts = stack(point, top).map(
      ({ outcome, start, size }) => html`<rect class="${outcome}" x="${(index + 0.15) * slot}%"
 width="${slot * 0.7}%" y="${100 - start - size}%" height="${size}%"><title>${day}, ${words[outcome]}: ${count(point[outcome])}</title></rect>`,
    );
    const label = html`<text x="${(index + 0.5) * slot}%" y="100%" dy="18" text-anchor="middle">${day}</text>`;
    return html`${parts}${index % everyNth === 0 ? label : ""}`;
  });
  const legend = outcomes.map(
    (outcome) => html`<span><svg width="10" height="10" aria-hidden="true">
<rect class="${outcome}" width="10" height="10"/></svg> ${words[outcome]}</span> `,
  );
  const most = Math.max(...waits.map(({ decisions }) => decisions), 1);
  const bands = waits.map(
    ({ label, decisions }) => html`<tr><th scope="row">${label}</th><td style="width: 60%">
<svg width="100%" height="12" aria-hidden="true"><rect class="approved" height="12" width="${(decisions / most) * 100}%"/></svg>
</td><td>${count(decisions)}</td></tr>`,
  );
  const title = words.trend(trend.days);
  return html`<div class="pair">
<section><h2>${title}</h2>
<div class="trend"><svg role="img" aria-label="${title}" width="100%" height="160">${grid}${columns}</svg></div>
<p class="legend">${legend}</p></section>
<section><h2>${words.timeToDecide}</h2><table>${bands}</table></section>
</div>`;
}

function bar(rates: Outcomes | null) {
  const parts = (rates ? stack(rates, 1) : []).map(
    ({ outcome, start, size }) =>
      html`<rect class="${outcome}" x="${start}%" width="${size}%" height="10"/>`,
  );
  return html`<svg width="110" height="10" aria-hidden="true">${parts}</svg>`;
}

function table(figures: Figures, section: Section) {
  const { title, name, headings, rows } = figures.table(section);
  if (rows.length === 0) return "";
  const body = rows.map(
    (row) => html`<tr><th scope="row">${row.name}</th>
${row.cells.map((text) => html`<td>${text}</td>`)}<td>${bar(row.rates)}</td></tr>`,
  );
  return scrolling(title, [name, ...headings, figures.words.outcomes], body);
}

function incidents(report: Report, { words, count, incidents: all }: Figures) {
  if (all.length === 0) return "";
  const body = all.map(
    ({ action, cells }) =>
      html`<tr><th scope="row">${action}</th>${cells.map((text) => html`<td>${text}</td>`)}</tr>`,
  );
  const headings = [words.action, words.names.tools, words.ran, words.marked];
  const title = `${words.incidents} (${count(report.incidents.count)})`;
  return html`<div class="text">${scrolling(title, headings, body)}</div>`;
}

function scrolling(title: string, headings: string[], body: unknown[]) {
  return html`<section><h2>${title}</h2>
<div class="scroll" role="region" aria-label="${title}" tabindex="0"><table>
<thead><tr>${headings.map((text) => html`<th scope="col">${text}</th>`)}</tr></thead>
<tbody>${body}</tbody></table></div></section>`;
}
