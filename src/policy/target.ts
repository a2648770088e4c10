/** Putting a run of marks in order takes the square of its length. No script comes near this. */
export const MOST_MARKS = 100;

const IGNORABLE = /\p{Default_Ignorable_Code_Point}/gu;
/** The two half-width sound marks are letters that normalise to marks. */
const MARKS = /[\p{M}\uFF9E\uFF9F]{2,101}/gu;

const isPlain = (text: string) => /^[ -~]*$/.test(text);

export function hasTooManyMarks(text: string): boolean {
  if (isPlain(text)) return false;
  const runs = text.replace(IGNORABLE, "").match(MARKS) ?? [];
  return runs.some((run) => [...run].length > MOST_MARKS);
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
      .replace(MARKS, (run) => ([...run].length > MOST_MARKS ? `${run}\u034F` : run))
      .normalize("NFKC")
      // The round trip folds what lower-casing alone keeps apart, such as ß and ss.
      .toLowerCase()
      .toUpperCase()
      .toLowerCase()
      .normalize("NFKC")
      .trim()
  );
}
