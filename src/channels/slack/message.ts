import type { Locale } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";
import type { Brief, Labelled } from "../brief.ts";
import type { Digest } from "../digest.ts";
import { Trimmer } from "../trim.ts";
import {
  type Block,
  button,
  fields,
  heading,
  linkButton,
  type Message,
  message,
  note,
  plain,
  remark,
  section,
} from "./blocks.ts";

export interface Card extends Message {
  /** Whether it shows all there is, and one click is enough. Only then does it offer Approve. */
  approvable: boolean;
}

/** An action's message as of now. Its parts are few and bounded, so it always fits Slack's limits. */
export function cardOf(brief: Brief, missingRoles: readonly string[] = []): Card {
  const { action, reader, title, why, signals } = brief;
  const say = words[reader.locale].channels;
  const label = words[reader.locale].slack;
  const trim = new Trimmer(brief);
  const blocks: Block[] = [
    { type: "header", text: plain(title) },
    section(action.summary),
    fields(
      [...brief.reading, ...brief.status].map(([name, text]): Labelled => [name, trim.line(text)]),
    ),
    heading(why[0]),
    section(trim.line(why[1], 1000)),
  ];
  const text = `${title}: ${action.summary}`;
  const open = action.url ? [linkButton(say.open, action.url)] : [];
  if (action.state !== "pending") {
    if (open.length > 0) blocks.push({ type: "actions", elements: open });
    return { ...message(text, blocks), approvable: false };
  }

  if (signals.length > 0) {
    blocks.push(
      heading(say.signals),
      section(trim.part({ entries: signals.map((text) => ({ text })) }).join("\n")),
    );
  }
  for (const part of brief.parts) {
    blocks.push(heading(part.heading), section(trim.part(part).join("\n")));
  }
  if (missingRoles.length > 0) blocks.push(section(`⚠ ${say.unstaffed(missingRoles)}`));
  if (trim.shortened) blocks.push(note(say.shortened));
  if (brief.masked) blocks.push(note(say.masked));

  const approvable = !trim.shortened && !brief.masked && !brief.needsAcceptance && !action.passkey;
  const first = approvable
    ? button("approve", action.mode === "suggest" ? label.done : label.approve, action)
    : button("review", say.review, action);
  const others = [
    ...(action.change ? [] : [button("edit", label.edit, action)]),
    button("reject", label.reject, action),
  ];
  blocks.push({ type: "actions", elements: [first, ...others, ...open] });
  return { ...message(text, blocks), approvable };
}

/** A line that draws attention to an action, and decides nothing. */
export function alertOf(title: string, { action, reader }: Brief, more?: string): Message {
  const text = `${title}: ${action.summary}`;
  if (more === undefined) return remark(text);
  const accessory = action.url
    ? linkButton(words[reader.locale].channels.open, action.url)
    : undefined;
  return message(text, [section(text), section(more, accessory)]);
}

/** It is never updated, so it offers only Review, which shows the action as it then is. */
export function digestMessage(digest: Digest, locale: Locale, url: string | undefined): Message {
  const say = words[locale].channels;
  const items = digest.listed.map(({ status, action }) =>
    section(
      `${status}: ${action.summary}`,
      action.state === "pending" ? button("review", say.review, action) : undefined,
    ),
  );
  const blocks: Block[] = [
    { type: "header", text: plain(digest.title) },
    note(say.digestWhy),
    ...items,
  ];
  if (digest.unlisted > 0) blocks.push(note(say.andMore(digest.unlisted)));
  if (url) blocks.push({ type: "actions", elements: [linkButton(say.open, url)] });
  return message(digest.title, blocks);
}
