/** Characters that draw nothing, move the cursor or reorder the text around them. */
const unseen = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * Shows control, zero-width and direction marks as `\u{…}` escapes, so that a person reads what a
 * tool would get. `multiline` keeps line breaks and tabs.
 */
export function visible(text: string, options?: { multiline?: boolean }): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text.replace(unseen, (mark: string, at: number) => {
    const layout = mark === "\n" || mark === "\t" || (mark === "\r" && text[at + 1] === "\n");
    if (layout && options?.multiline) return mark;
    return `\\u{${mark.codePointAt(0)?.toString(16).toUpperCase()}}`;
  });
}

/** Shortens text, and says so, without splitting a character. */
export function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, "")}…` : text;
}
