import type { ModalView } from "@slack/web-api";
import { cut, visible } from "../../messages/visible.ts";
import type { Ends, Preview } from "../../operations/api.ts";
import type { Locale } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";
import type { Brief } from "../brief.ts";
import {
  type Block,
  button,
  fields,
  heading,
  LONGEST_SECTION,
  linkButton,
  note,
  plain,
  type Subject,
  section,
  subjectText,
  type Verb,
} from "./blocks.ts";
import { inputBlocks, inputsOf, type Typed, textInput } from "./edit-form.ts";

export type Modal = ModalView;

/** Slack takes 100 blocks. The rest are for a form. */
const MOST_BLOCKS = 70;
const MOST_CHARACTERS = 30_000;
/** With its heading, a list of what else ends takes at most two blocks. */
const LONGEST_LIST = 5000;

/** A form that was sent back, with what the person had typed. */
export interface Returned {
  typed: Typed;
  problem?: string | undefined;
  /** What the gate would make of the vote, where the person must confirm that first. */
  preview?: Preview | undefined;
}

export function textModal(locale: Locale, ...texts: readonly string[]): Modal {
  const blocks = texts.flatMap(sections);
  return {
    type: "modal",
    title: plain("askfirst"),
    close: plain(words[locale].slack.close),
    blocks,
  };
}

function form(
  verb: Verb,
  labels: { title: string; submit: string; close: string },
  subject: Subject,
  blocks: Block[],
): Modal {
  return {
    type: "modal",
    callback_id: verb,
    private_metadata: subjectText(subject),
    title: plain(labels.title),
    submit: plain(labels.submit),
    close: plain(labels.close),
    blocks,
  };
}

/** As many as the text needs, never splitting a character. No later one can pass for a new entry. */
function sections(text: string): Block[] {
  const blocks: Block[] = [];
  for (let rest = text; rest !== ""; ) {
    const mark = blocks.length > 0 ? "… " : "";
    const piece = rest.slice(0, LONGEST_SECTION - mark.length).replace(/\p{Cs}$/u, "");
    blocks.push(section(mark + piece));
    rest = rest.slice(piece.length);
  }
  return blocks;
}

/** Every character of the action, or undefined if that does not fit in a modal. */
function wholeAction(brief: Brief): Block[] | undefined {
  const { action, reader, reading, parts, why, signals } = brief;
  if (JSON.stringify([reading, parts]).length > MOST_CHARACTERS) return undefined;
  const blocks = [
    section(action.summary),
    fields(brief.status.map(([label, text]) => [label, text.slice(0, 1000)])),
    ...reading.flatMap(([label, text]) => sections(`${label}: ${visible(text)}`)),
    heading(why[0]),
    ...sections(why[1]),
    ...(signals.length > 0 ? [heading(words[reader.locale].channels.signals)] : []),
    ...sections(signals.join("\n")),
  ];
  for (const part of parts) {
    blocks.push(heading(part.heading));
    for (const { name, text } of part.entries) {
      // Further lines start with a bar, so that none can pass for another argument.
      const lines = visible(text, { multiline: true }).replace(/\r?\n/g, "\n│ ");
      blocks.push(...sections(name === undefined ? lines : `${visible(name)}: ${lines}`));
    }
  }
  if (brief.masked) blocks.push(note(words[reader.locale].slack.secrets));
  const fits = blocks.length <= MOST_BLOCKS && JSON.stringify(blocks).length <= 2 * MOST_CHARACTERS;
  return fits ? blocks : undefined;
}

function warning(problem: string | undefined): Block[] {
  return problem === undefined ? [] : [section(`⚠ ${problem.slice(0, 2000)}`)];
}

function alsoEnds(title: string, { count, items }: Ends, locale: Locale): Block[] {
  if (count === 0) return [];
  const say = words[locale].channels;
  const lines: string[] = [];
  let room = LONGEST_LIST;
  for (const { summary, state, approvedBy } of items) {
    const by = approvedBy.length > 0 ? `${say.approvedBy} ${approvedBy.join(", ")}` : undefined;
    const line = `• ${cut(summary, 200)} (${by ?? say.states[state]})`;
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  if (count > lines.length) lines.push(say.andMore(count - lines.length));
  return sections([`⚠ ${title}`, ...lines].join("\n"));
}

function acceptanceInput(preview: Preview | undefined, locale: Locale): Block[] {
  if (!preview?.acceptance) return [];
  const { kind, text } = preview.acceptance;
  const say = words[locale].slack;
  const hint = `${cut(visible(text), 500)} · ${say.needsAcceptance}`;
  return [textInput("accept", say.typeIt[kind], undefined, { optional: false, hint })];
}

export function reviewModal(brief: Brief, { problem, preview }: Returned): Modal | undefined {
  const whole = wholeAction(brief);
  if (!whole) return undefined;
  const { action, reader } = brief;
  const say = words[reader.locale].slack;
  const others = [
    ...(action.change ? [] : [button("edit", say.edit, action)]),
    button("reject", say.reject, action),
  ];
  const submit = action.mode === "suggest" ? say.done : say.approve;
  const labels = { title: words[reader.locale].channels.review, submit, close: say.close };
  return form("approve", labels, action, [
    ...warning(problem),
    ...whole,
    ...acceptanceInput(preview, reader.locale),
    { type: "actions", elements: others },
  ]);
}

/** An edit counts as a vote, so its form shows the whole action too. */
export function editModal(brief: Brief, { typed, problem, preview }: Returned): Modal | undefined {
  const [whole, inputs] = [wholeAction(brief), inputsOf(brief)];
  if (!whole || !inputs) return undefined;
  const { action, reader } = brief;
  const say = words[reader.locale].slack;
  const subject = { ...action, seen: preview && { edit: preview.ends.seen } };
  return form("edit", { title: say.edit, submit: say.save, close: say.close }, subject, [
    ...warning(problem),
    ...(preview ? editOutcome(preview, reader.locale) : []),
    ...whole,
    { type: "divider" },
    ...inputBlocks(inputs, typed),
    textInput("reason", say.reason, typed.reason, { optional: true }),
    ...(action.mode === "suggest" ? [] : [note(say.editCounts)]),
  ]);
}

/** Stands first in the form, where Slack opens it. */
function editOutcome(preview: Preview, locale: Locale): Block[] {
  const say = words[locale].slack;
  const flags = preview.signals.filter(({ flagged }) => flagged).map(({ text }) => `⚠ ${text}`);
  const lines = [`${say.asEdited}: ${preview.action.summary}`, ...flags];
  return [
    section(cut(lines.join("\n"), LONGEST_SECTION - 100)),
    ...alsoEnds(say.editEnds(preview.ends.count), preview.ends, locale),
    ...acceptanceInput(preview, locale),
  ];
}

export function rejectModal(
  { action, reader }: Brief,
  ends: Record<"target" | "call", Ends>,
  { typed, problem }: Returned,
): Modal {
  const { locale } = reader;
  const say = words[locale].slack;
  const options = Object.entries(say.scopes).map(([value, text]) => ({ value, text: plain(text) }));
  const chosen = options.find(({ value }) => value === typed.scope) ?? options[0];
  const subject = { ...action, seen: { target: ends.target.seen, call: ends.call.seen } };
  return form("reject", { title: say.reject, submit: say.reject, close: say.close }, subject, [
    ...warning(problem),
    section(action.summary),
    ...(["target", "call"] as const).flatMap((scope) =>
      alsoEnds(say.scopeEnds(say.scopes[scope], ends[scope].count), ends[scope], locale),
    ),
    {
      type: "input",
      block_id: "scope",
      label: plain(say.scope),
      element: { type: "radio_buttons", action_id: "value", options, initial_option: chosen },
    },
    textInput("reason", say.reason, typed.reason, { optional: false }),
  ]);
}

/** Has no way to approve. Rejecting needs no closer look, so that stays on offer. */
export function consoleModal({ action, reader }: Brief, why: string, url: string): Modal {
  const { locale } = reader;
  const modal = textModal(locale, action.summary, why);
  const elements = [
    linkButton(words[locale].channels.open, url),
    button("reject", words[locale].slack.reject, action),
  ];
  return { ...modal, blocks: [...modal.blocks, { type: "actions", elements }] };
}
