import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import { changeSections } from "../../messages/change-sections.ts";
import { formatMoney, formatTime } from "../../messages/format.ts";
import { originLine } from "../../messages/origins.ts";
import { card, hanging, type Row } from "../card.ts";

const reader = {
  locale: "en",
  timeZone: new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC",
} as const;

export function localTime(iso: string): string {
  return formatTime(Date.parse(iso), reader);
}

/** A few lines for a list. They are not enough to decide on. */
export function briefView(action: Action): string {
  return card(headingOf(action), [
    ["Summary", action.summary],
    ["Origin", originLines(action.origins?.filter(({ flagged }) => flagged))],
    ["Agent", action.agent],
    isOpen(action.state) ? ["Approvers", approvers(action)] : ["Outcome", action.reason.message],
    deadline(action),
  ]);
}

/** All of an action. Nothing is shortened, and what the gate cannot vouch for says so. */
export function fullView(action: Action): string {
  const { args, originalArgs, facts, result, attested, recipients, targets } = action;
  const heading = card(headingOf(action), [
    ["Summary", action.summary],
    ["Tool", action.class ? `${action.tool} (${action.class})` : action.tool],
    ["Amount", action.amount && formatMoney(action.amount, reader.locale)],
    ["Recipients", recipients.length > 0 ? recipients : undefined],
    ["Target", targets.length > 0 ? targets : undefined],
    ["Origin", originLines(action.origins)],
    ["Why", action.basis.message],
    ["Outcome", action.reason.message === action.basis.message ? undefined : action.reason.message],
    ["Mode", modeNotes[action.mode]],
    ["Agent", action.agent],
    ["Run", action.run],
    [attested ? "User" : "User (unverified)", action.user],
    ["Approvers", approvers(action)],
    ...action.votes.map((vote): Row => ["Approved by", [vote.by, vote.reason ?? []].flat()]),
    deadline(action),
    ["Link", action.url],
  ]);
  const { rationale, evidence, confidence, irreversible } = action;
  const urgency = action.urgency === "normal" ? undefined : action.urgency;
  const said = Object.entries({ rationale, evidence, confidence, irreversible, urgency }).flatMap(
    ([name, value]) => (value === undefined ? [] : rowsOf(value, name)),
  );
  return [
    heading,
    ...changeSections(action, reader.locale).map(({ heading, lines }) =>
      [heading, ...lines.flatMap((line) => hanging("  - ", "  │ ", line.split("\n")))].join("\n"),
    ),
    action.change ? "" : valueView("Arguments", args),
    valueView("Arguments as first proposed", originalArgs),
    valueView(attested ? "Facts, from the host" : "Facts (unverified)", facts),
    said.length > 0 ? card("What the model says (unverified)", said) : "",
    valueView("Result", result),
  ]
    .filter((section) => section !== "")
    .join("\n");
}

function headingOf({ id, state, observed, revision }: Action): string {
  const unenforced = state === "approved" ? "observed" : `${state} (observed)`;
  return `${id}  ${observed ? unenforced : state}, revision ${revision}`;
}

function originLines(origins: Action["origins"]): string[] | undefined {
  return origins?.length ? origins.map(originLine) : undefined;
}

const modeNotes = {
  approve: undefined,
  suggest: 'suggest: do it by hand, then mark it with "askfirst done"',
  copilot: "copilot: it runs unless someone stops it",
};

function deadline({ state, expiresAt }: Action): Row {
  const label = state === "pending" ? "Decide by" : state === "approved" ? "Start by" : "Report by";
  return [label, expiresAt ? localTime(expiresAt) : undefined];
}

function approvers({ approvers, quorum, votes }: Action): string | undefined {
  return quorum > 0 ? `${approvers.join(", ")} (${votes.length} of ${quorum})` : undefined;
}

export function valueView(heading: string, value: Json | undefined): string {
  return value === undefined ? "" : card(heading, rowsOf(value, ""));
}

/** One row for each scalar, under its path. Quotes tell `"40"` from `40`, and show where text ends. */
function rowsOf(value: Json, path: string): Row[] {
  if (typeof value === "string") return [[path, `"${value}"`.split("\n")]];
  if (Array.isArray(value) && value.length > 0) {
    return value.flatMap((item, at) => rowsOf(item, `${path}[${at}]`));
  }
  if (isJsonObject(value) && Object.keys(value).length > 0) {
    return Object.entries(value).flatMap(([key, item]) => rowsOf(item, child(path, key)));
  }
  return [[path, JSON.stringify(value)]];
}

/** Names are the model's too, so any but a plain one is quoted. */
function child(path: string, key: string): string {
  const name = /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
  return path === "" ? name : `${path}.${name}`;
}
