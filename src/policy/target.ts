/** Putting a run of marks in order takes the square of its length. This is the bound of UAX #15. */
export const MOST_MARKS = 30;

const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
/** The two half-width sound marks are letters that normalise to marks. */
const MARK = String.raw`[\p{M}\uFF9E\uFF9F]`;
const TOO_MANY_MARKS = new RegExp(`(?<!${MARK})${MARK}{${MOST_MARKS + 1}}`, "u");
const LONG_RUN = new RegExp(`${MARK}{${MOST_MARKS + 1}}`, "gu");

export const isPlain = (text: string) => /^[ -~]*$/.test(text);

export function hasTooManyMarks(text: string): boolean {
  return !isPlain(text) && TOO_MANY_MARKS.test(text.replace(IGNORABLE, ""));
}

/**
 * The form in which targets and people are compared: trimmed, NFKC, case-folded and without
 * invisible characters, so that no respelling gets a fresh budget or slips past a hold.
 */
export function normalForm(text: string): string {
  if (isPlain(text)) return text.trim().toLowerCase();
  return (
    text
      .replace(IGNORABLE, "")
      // No target has such a run, but other text is searched in this form too. The joiner ends
      // the stretch that is put in order, as in the stream-safe format of UAX #15.
      .replace(LONG_RUN, "$&\u034F")
      .normalize("NFKC")
      // The round trip folds what lower-casing alone keeps apart, such as ß and ss.
      .toLowerCase()
      .toUpperCase()
      .toLowerCase()
      .normalize("NFKC")
      .trim()
  );
}
