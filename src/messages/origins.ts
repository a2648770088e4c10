import type { Origin } from "../actions/action.ts";
import type { Locale } from "../policy/locale.ts";
import { MASK } from "../policy/masking.ts";
import { isFlagged, type OriginNote } from "../policy/origins/notes.ts";
import { words } from "../words/index.ts";
import { visible } from "./visible.ts";

/** Flagged ones come first. */
export function originViews(
  notes: readonly OriginNote[],
  plain: boolean,
  locale: Locale,
): Origin[] {
  const say = words[locale].origins;
  return notes
    .map((note) => ({
      of: note.of,
      value: plain && note.personal ? MASK : note.value,
      origin: note.origin,
      tool: note.tool,
      flagged: isFlagged(note),
      text: say.notes[note.origin](visible(note.tool ?? "")),
    }))
    .sort((a, b) => Number(b.flagged) - Number(a.flagged));
}

/** For a channel that has only lines of text. The gate's words come before the model's. */
export function originLine({ value, flagged, text }: Origin): string {
  return `${flagged ? "⚠ " : ""}${text}: ${value}`;
}
