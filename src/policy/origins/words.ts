import { normalForm } from "../target.ts";

/** Scripts that are written without spaces, so that an address or a number may touch them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー`;
const LETTER = String.raw`[[\p{L}\p{N}\p{M}_]--[${UNSPACED}]]`;
/** What joins the parts of an address, a path, a name or a number. A possessive is no part. */
const JOINT = String.raw`[.\-@+\/\\%&~*]{1,8}|['’](?!s(?!${LETTER}|@))|(?<=\d)[,:](?=\d)`;
const WORD = String.raw`[.\-+\/\\~]{0,8}${LETTER}+(?:(?:${JOINT})${LETTER}+)*|[${UNSPACED}]+`;

const WORDS = new RegExp(WORD, "gv");
const PIECES = new RegExp(String.raw`(\s*)(?:(${WORD})|(\S))`, "gv");

/** Stands between two pieces that touch, where the second is a word. */
export const TOUCHES_WORD = "touches a word";
const TOUCHES_SIGN = "touches a sign";

function folded(text: string): string {
  return /[^\t\r\n -~]/.test(text) ? normalForm(text) : text.trim().toLowerCase();
}

/**
 * The text as words, signs and what parts them. A value stands whole in a text if its pieces stand
 * there in a row, so `50` is not in `500` or `50.5`, nor `ana@a.example` in `jo.ana@a.example`.
 */
export function piecesOf(text: string): { pieces: string[]; words: number; endsInWord: boolean } {
  const pieces: string[] = [];
  let [words, endsInWord] = [0, false];
  for (const [, space = "", word, sign = ""] of folded(text).matchAll(PIECES)) {
    if (space === "" && pieces.length > 0) pieces.push(word ? TOUCHES_WORD : TOUCHES_SIGN);
    else if (space !== " " && space !== "") pieces.push(space.replaceAll("\r", ""));
    pieces.push(word ?? sign);
    endsInWord = word !== undefined;
    if (word) words++;
  }
  return { pieces, words, endsInWord };
}

/** Each word once, without the signs that lead a path or the rest of a URL. */
export function wordsOf(text: string): Set<string> {
  const words = new Set<string>();
  for (const word of new Set(folded(text).match(WORDS))) words.add(word.replace(/^[./\\~-]+/, ""));
  return words;
}
