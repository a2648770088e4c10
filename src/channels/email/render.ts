import { cut } from "../../messages/visible.ts";
import type { Locale } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";
import type { AppealAlert } from "../appeals.ts";
import type { Brief, Labelled } from "../brief.ts";
import type { Digest } from "../digest.ts";
import { Trimmer, unlinked } from "../trim.ts";

export interface Mail {
  subject: string;
  text: string;
  html: string;
}

export interface Link {
  url: string;
  signsIn: boolean;
}

/** What both forms of a mail are written from. Every string in it is one line of plain text. */
interface Letter {
  locale: Locale;
  title: string;
  lead: string;
  warning?: string | undefined;
  table: readonly Labelled[];
  button: Labelled;
  sections: readonly { heading: string; lines: readonly string[] }[];
  notes: readonly string[];
}

const LONGEST_SUBJECT = 160;

export function actionMail(brief: Brief, title: string, link: Link, warning?: string): Mail {
  const { action, reader, why } = brief;
  const say = words[reader.locale].channels;
  const trim = new Trimmer(brief);
  const waits = action.state === "pending";
  const lead = unlinked(action.summary);
  const table = [
    ...brief.reading.map(([label, text]): Labelled => [label, unlinked(trim.line(text))]),
    ...brief.status.map(([label, text]): Labelled => [label, trim.line(text)]),
  ];
  const sections = [
    { heading: say.signals, lines: brief.signals },
    { heading: why[0], lines: [unlinked(trim.line(why[1], 1000))] },
    ...brief.parts.map((part) => ({ heading: part.heading, lines: trim.part(part).map(unlinked) })),
  ].filter(({ lines }) => lines.length > 0);
  return mailOf(`${title} – ${lead}`, {
    ...{ locale: reader.locale, title, lead, warning, table, sections },
    button: [waits ? say.review : say.open, link.url],
    notes: [
      ...(trim.shortened ? [say.shortened] : []),
      ...(brief.masked ? [say.masked] : []),
      ...(waits ? [say.silence] : []),
      ...(link.signsIn ? [say.linkIsYours] : []),
    ],
  });
}

export function digestMail({ title, listed, unlisted }: Digest, locale: Locale, link: Link): Mail {
  const say = words[locale].channels;
  const statuses = [...new Set(listed.map(({ status }) => status))];
  return mailOf(title, {
    ...{ locale, title: say.digestTitle, lead: title, table: [] },
    button: [say.open, link.url],
    sections: statuses.map((heading) => ({
      heading,
      lines: listed
        .filter(({ status }) => status === heading)
        .map(({ action }) => unlinked(action.summary)),
    })),
    notes: [
      ...(unlisted > 0 ? [say.andMore(unlisted)] : []),
      say.digestWhy,
      ...(link.signsIn ? [say.linkIsYours] : []),
    ],
  });
}

export function alertMail({ title, lead }: AppealAlert, locale: Locale, link: Link): Mail {
  const say = words[locale].channels;
  return mailOf(title, {
    ...{ locale, title, lead, table: [], sections: [] },
    button: [say.open, link.url],
    notes: link.signsIn ? [say.linkIsYours] : [],
  });
}

function mailOf(subject: string, letter: Letter): Mail {
  return { subject: cut(subject, LONGEST_SUBJECT), text: asText(letter), html: asHtml(letter) };
}

/** A model's lines start with a bar, so that none can pass for one of ours. */
function asText({ title, lead, warning, table, button, sections, notes }: Letter): string {
  const paragraphs = [
    [`${title}:`, lead],
    warning ? [warning] : [],
    table.map(([label, text]) => `${label}: ${text}`),
    [`${button[0]}:`, button[1]],
    ...sections.map(({ heading, lines }) => [`${heading}:`, ...lines.map((line) => `| ${line}`)]),
    notes,
  ];
  const written = paragraphs.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${written.join("\n\n")}\n`;
}

// Mail programs drop style sheets, so each element carries its own.
const style = {
  body: "margin:0;padding:16px;background:#f4f5f7;color:#1b1f24;font:16px/1.5 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif",
  card: "max-width:560px;margin:0 auto;padding:24px;background:#fff;border:1px solid #d8dce1;border-radius:8px;overflow-wrap:anywhere;word-break:break-word",
  title: "margin:0 0 4px;font-size:14px;font-weight:600;color:#525b66",
  lead: "margin:0 0 16px;font-size:21px;line-height:1.3;font-weight:600",
  warning: "margin:0 0 16px;padding:10px 12px;background:#fff4d6;border-radius:6px",
  label:
    "padding:3px 16px 3px 0;color:#525b66;font-weight:400;text-align:left;vertical-align:top;white-space:nowrap",
  button:
    "display:inline-block;padding:11px 24px;background:#1f5c4d;color:#fff;font-weight:600;text-decoration:none;border-radius:6px",
  heading: "margin:18px 0 4px;font-size:13px;font-weight:600;color:#525b66",
  line: "margin:0;padding:1px 0 1px 10px;border-left:3px solid #d8dce1;font-size:15px",
  notes:
    "margin:22px 0 0;padding-top:12px;border-top:1px solid #d8dce1;font-size:13px;color:#525b66",
};

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function element(tag: string, css: string, text: string): string {
  return `<${tag} style="${css}">${escaped(text)}</${tag}>`;
}

function asHtml(letter: Letter): string {
  const { locale, title, lead, warning, table, button, sections, notes } = letter;
  const rows = table.map(
    ([label, text]) =>
      `<tr>${element("th", style.label, label)}${element("td", "padding:3px 0", text)}</tr>`,
  );
  return [
    `<!doctype html><html lang="${locale}"><head><meta charset="utf-8">`,
    '<meta name="viewport" content="width=device-width,initial-scale=1">',
    '<meta name="format-detection" content="telephone=no,address=no,email=no,date=no">',
    `<title>${escaped(title)}</title></head>`,
    `<body style="${style.body}"><div style="${style.card}">`,
    element("p", style.title, title),
    element("h1", style.lead, lead),
    warning ? element("p", style.warning, warning) : "",
    rows.length > 0 ? `<table style="border-collapse:collapse">${rows.join("\n")}</table>` : "",
    `<p style="margin:20px 0"><a href="${escaped(button[1])}" style="${style.button}">`,
    `${escaped(button[0])}</a></p>`,
    ...sections.flatMap(({ heading, lines }) => [
      element("h2", style.heading, heading),
      ...lines.map((line) => element("p", style.line, line)),
    ]),
    notes.length > 0 ? element("p", style.notes, notes.join(" ")) : "",
    "</div></body></html>",
  ].join("\n");
}
