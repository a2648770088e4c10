/**
 * The form in which targets and people are compared: trimmed, NFKC, case-folded and without
 * invisible characters, so that no respelling gets a fresh budget or slips past a hold.
 */
export function normalForm(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.trim().toLowerCase();
  return (
    text
      .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
      .normalize("NFKC")
      // The round trip folds what lower-casing alone keeps apart, such as ß and ss.
      .toLowerCase()
      .toUpperCase()
      .toLowerCase()
      .normalize("NFKC")
      .trim()
  );
}
