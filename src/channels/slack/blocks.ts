import type { Button, KnownBlock, PlainTextElement } from "@slack/web-api";
import { z } from "zod";
import { cut } from "../../messages/visible.ts";
import type { Labelled } from "../brief.ts";
import { unlinked } from "../trim.ts";

export type Block = KnownBlock;

export const LONGEST_SECTION = 3000;

export const verbs = ["approve", "review", "edit", "reject"] as const;

export type Verb = (typeof verbs)[number];

/**
 * What a button or a form is about. It names the revision that the person was shown, and the mode,
 * which a new policy can change within a revision.
 */
export const subjectShape = z.object({
  tenant: z.string(),
  id: z.string(),
  revision: z.int(),
  mode: z.string(),
  /** Stands for the other actions that a form showed would end, under each choice. */
  seen: z.record(z.string(), z.string()).optional(),
});

export type Subject = z.output<typeof subjectShape>;

export function subjectText({ tenant, id, revision, mode, seen }: Subject): string {
  return JSON.stringify({ tenant, id, revision, mode, seen });
}

/** Slack finds no mention, link, markup or emoji in this. All text that is not ours goes here. */
export function plain(text: string): PlainTextElement {
  return { type: "plain_text", text, emoji: false };
}

/** Without `expand`, Slack may fold the end of the text behind "see more", above a live Approve. */
export function section(text: string, accessory?: Button): Block {
  return { type: "section", text: plain(text), accessory, expand: true };
}

export function note(text: string): Block {
  return { type: "context", elements: [plain(text)] };
}

/** For our own words only. A model's text cannot be bold, and so cannot pass for a heading. */
export function heading(text: string): Block {
  return { type: "context", elements: [{ type: "mrkdwn", text: `*${text}*`, verbatim: true }] };
}

export function fields(lines: readonly Labelled[]): Block {
  const texts = lines.map(([label, text]) => plain(`${label}\n${text}`));
  return { type: "section", fields: texts, expand: true };
}

export function button(verb: Verb, label: string, subject: Subject): Button {
  const style = (
    { approve: "primary", reject: "danger", review: undefined, edit: undefined } as const
  )[verb];
  return {
    type: "button",
    action_id: verb,
    text: plain(label),
    value: subjectText(subject),
    style,
  };
}

export function linkButton(label: string, url: string): Button {
  return { type: "button", action_id: "link", text: plain(label), url };
}

export interface Message {
  text: string;
  blocks: Block[];
}

/** `text` is what a phone's notification shows. Slack parses it, so nothing in it may be markup. */
export function message(text: string, blocks: Block[]): Message {
  const inert = cut(unlinked(text), 500)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
  return { text: inert, blocks };
}

/** A message of one sentence. */
export function remark(text: string, accessory?: Button): Message {
  return message(text, [section(text, accessory)]);
}
