import type { Action } from "../actions/action.ts";
import type { Reason } from "../actions/reason.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { Core } from "../gate/core.ts";
import { needsActiveAcceptance, signalsFor } from "../gate/signals.ts";
import { isJsonObject, type Json } from "../json/value.ts";
import { changeSections } from "../messages/change-sections.ts";
import { formatMoney, formatTime } from "../messages/format.ts";
import { originLine } from "../messages/origins.ts";
import { wordSignal } from "../messages/signals.ts";
import { hidesPersonal, hidesSecrets, viewOf } from "../messages/view.ts";
import { writtenPaths } from "../policy/decide/paths.ts";
import type { Reader } from "../policy/locale.ts";
import { MASK } from "../policy/masking.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import type { Tool } from "../policy/policy.ts";
import { type Words, words } from "../words/index.ts";

export type Labelled = readonly [label: string, text: string];

/** A heading of ours over text that may be a model's. */
export interface Part {
  heading: string;
  /** A name is a model's text too. Prose has none. */
  entries: readonly { name?: string | undefined; text: string }[];
}

/** What a person is told of an action, before any channel's markup. Hidden marks are not escaped. */
export interface Brief {
  action: Action;
  tool: Tool | undefined;
  reader: Reader;
  title: string;
  /** What the gate read from the call: amount, target, recipients. */
  reading: readonly Labelled[];
  /** The gate's own facts: agent, deadline, votes. */
  status: readonly Labelled[];
  why: Labelled;
  signals: readonly string[];
  parts: readonly Part[];
  masked: boolean;
  needsAcceptance: boolean;
}

/** An action as it may leave the gate: never with secrets, and with personal values if asked. */
export async function outwardView(
  core: Core,
  record: ActionRecord,
  reader: Reader,
  personal: boolean,
): Promise<{ action: Action; tool: Tool | undefined; withheld: boolean }> {
  const tool = toolFor(await core.policies.read(record.policy), record);
  const withheld = !personal && hidesPersonal({ ...record, result: undefined }, tool);
  const action = viewOf(personal ? record : withoutProse(record, withheld), tool, {
    reader,
    shown: personal ? "personal" : "plain",
    publicUrl: core.publicUrl,
    oversees: true,
  });
  return { action, tool, withheld };
}

/**
 * A reviewer's words, or an error's, may repeat a personal value just as a model's may. Those of a
 * hold or a freeze were written about another action, so they go even if this one has no such value.
 */
function withoutProse(record: ActionRecord, hasPersonal: boolean): ActionRecord {
  const bare = (reason: Reason): Reason => {
    if (reason.code === "held" || reason.code === "frozen") return { code: reason.code };
    if (!hasPersonal) return reason;
    if (reason.code === "decision_error") return { ...reason, detail: MASK };
    const isPolicy = reason.code === "rule" || reason.code === "tool_decision";
    return "text" in reason && !isPolicy ? { ...reason, text: undefined } : reason;
  };
  const own = {
    ...record,
    basis: bare(record.basis),
    ending: record.ending && bare(record.ending),
  };
  if (!hasPersonal) return own;
  const votes = record.votes.map((vote) => ({ ...vote, reason: undefined }));
  return { ...own, editNote: undefined, votes };
}

export async function briefOf(
  core: Core,
  record: ActionRecord,
  reader: Reader,
  personal: boolean,
): Promise<Brief> {
  const { locale } = reader;
  const say = words[locale].channels;
  const { action, tool, withheld } = await outwardView(core, record, reader, personal);
  const waits = action.state === "pending";
  const signals = waits ? await signalsFor(core, record) : [];
  const { amount, targets, recipients, revision, votes } = action;
  const others = recipients.some((recipient) => !targets.includes(recipient));
  const deadline = waits ? record.expiresAt : undefined;

  return {
    action,
    tool,
    reader,
    title: waits && action.mode === "suggest" ? say.suggestion : say.states[action.state],
    reading: present([
      [say.amount, amount && formatMoney(amount, locale)],
      [say.target, targets.join(", ")],
      [say.recipients, others ? recipients.join(", ") : undefined],
    ]),
    status: present([
      [say.agent, action.agent],
      [say.deadline, deadline === undefined ? undefined : formatTime(deadline, reader)],
      [say.needs, waits ? say.approvals(action.quorum, action.approvers) : undefined],
      [say.approvedBy, votes.map(({ by }) => by).join(", ")],
      [say.rejectedBy, await core.records.rejecterOf(record)],
      [say.revision, revision > 1 ? say.edited(revision) : undefined],
    ]),
    why: [record.ending ? say.outcome : say.why, action.reason.message],
    signals: signals.map((signal) => `${signal.flagged ? "⚠ " : ""}${wordSignal(signal, locale)}`),
    parts: action.change
      ? changeParts(action, reader)
      : partsOf(action, words[locale], {
          editNote: withheld ? undefined : record.editNote,
          paths: realPathsOf(record, action, tool),
        }),
    masked: withheld || hidesSecrets(record, tool),
    needsAcceptance: needsActiveAcceptance(record, signals),
  };
}

function present(lines: readonly (readonly [string, string | undefined])[]): Labelled[] {
  return lines.filter((line): line is Labelled => Boolean(line[1]));
}

/** Where each path that the reader is shown really leads, if that is somewhere else. */
function realPathsOf(record: ActionRecord, shown: Action, tool: Tool | undefined): Part["entries"] {
  const written = new Set(tool && writtenPaths(tool, shown.args, shown.facts));
  return (record.paths ?? [])
    .filter((path) => !path.kind && written.has(path.written))
    .flatMap(({ written: name, real }) =>
      real.filter((path) => path !== name).map((path) => ({ name, text: textOf(path) })),
    );
}

function changeParts(action: Action, { locale }: Reader): Part[] {
  return changeSections(action, locale).map(({ heading, lines }) => ({
    heading,
    entries: lines.map((text) => ({ text })),
  }));
}

function partsOf(
  action: Action,
  { channels: say, origins }: Words,
  { editNote, paths }: { editNote: string | undefined; paths: Part["entries"] },
): Part[] {
  if (action.erasedAt !== undefined) return [];
  const entriesOf = (value: Json | undefined): Part["entries"] => {
    if (value === undefined) return [];
    if (!isJsonObject(value)) return [{ text: textOf(value) }];
    return Object.entries(value).map(([name, inner]) => ({ name, text: textOf(inner) }));
  };
  const told = (action.origins ?? []).map((each) => ({ text: originLine(each) }));
  return [
    { heading: origins.heading, entries: told },
    { heading: say.arguments, entries: entriesOf(action.args) },
    { heading: say.paths, entries: paths },
    { heading: say.original, entries: entriesOf(action.originalArgs) },
    {
      heading: action.attested ? say.facts : say.unverifiedFacts,
      entries: entriesOf(action.facts),
    },
    { heading: say.editNote, entries: entriesOf(editNote) },
    { heading: say.rationale, entries: entriesOf(action.rationale || undefined) },
    { heading: say.evidence, entries: entriesOf(action.evidence) },
  ].filter(({ entries }) => entries.length > 0);
}

/** Space at either end would not be seen without quotes. */
function textOf(value: Json): string {
  const isBare = typeof value === "string" && value !== "" && value === value.trim();
  return isBare ? value : JSON.stringify(value);
}
