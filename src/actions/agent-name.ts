export const folded = (name: string) =>
  name
    .normalize("NFKD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();

/** The known agent from which an unknown name differs only by case, accents or punctuation. */
export function meantAgent(name: string, known: readonly string[]): string | undefined {
  return known.includes(name) ? undefined : known.find((each) => folded(each) === folded(name));
}
