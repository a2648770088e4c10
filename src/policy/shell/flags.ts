import { memoized } from "../../memo.ts";
import type { Program } from "./programs/program.ts";
import type { Word } from "./shell-line.ts";

/** A program's words, sorted as its own parser would. */
export interface Given {
  /** Each known flag in order, with its value if it has one. */
  flags: { name: string; value?: Word | undefined }[];
  operands: Word[];
  /** Flags that the table does not know. An abbreviated one is among them. */
  unknown: string[];
  /** Words whose place cannot be told: an unknown flag may take them, or they may be flags. */
  loose: Word[];
}

type Arity = "none" | "value" | "attached";

const arities = new WeakMap<Program, Map<string, Arity>>();

export const namesIn = memoized((list: string | undefined): readonly string[] =>
  (list ?? "").split(/\s+/).filter(Boolean),
);

function aritiesOf(program: Program): Map<string, Arity> {
  let known = arities.get(program);
  if (known) return known;
  const { flags, attached, values, reads, writes, runs, folder } = program;
  const each = (arity: Arity, ...lists: (string | undefined)[]) =>
    lists.flatMap(namesIn).map((name) => [name, arity] as const);
  known = new Map([
    ...each("value", values, reads, writes, runs, folder),
    ...each("attached", attached),
    ...each("none", flags),
  ]);
  arities.set(program, known);
  return known;
}

/** A development tool may hand its words to another parser, so any that looks like a flag may be one. */
const handsOn = ({ set, passes }: Program) => set === "develop" && !passes;

export function sortWords(program: Program, words: readonly Word[]): Given {
  const given: Given = { flags: [], operands: [], unknown: [], loose: [] };
  if (program.style === "none") return { ...given, operands: [...words] };
  let ended = false;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as Word;
    const { text } = word;
    if (text === undefined && !word.found && !ended) given.loose.push(word);
    else if (ended || text === undefined || text === "-" || !text.startsWith("-")) {
      given.operands.push(word);
      ended ||= program.style === "leading";
    } else if (text === "--") ended = program.style !== "forwarding" && !handsOn(program);
    else if (readFlag(program, text, words[at + 1], given)) at++;
  }
  return given;
}

/** Adds the flags in one word, and says whether the last took the next word as its value. */
function readFlag(program: Program, text: string, next: Word | undefined, given: Given): boolean {
  const known = aritiesOf(program);
  const take = (name: string, attached: string | undefined): boolean => {
    const wantsNext = attached === undefined && known.get(name) === "value";
    const value = attached === undefined ? undefined : { text: attached };
    given.flags.push({ name, value: wantsNext ? next : value });
    if (wantsNext && (next?.splits || next?.found)) given.loose.push(next);
    if (wantsNext && handsOn(program) && next?.text?.startsWith("-")) given.unknown.push(next.text);
    return wantsNext;
  };
  if (program.alsoFlags?.test(text)) return take(text, undefined);
  const [, name = text, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  const isLong = text.startsWith("--") || program.style === "unbundled";
  if (isLong || (name.length > 2 && known.has(name))) {
    if (known.has(name)) return take(name, value);
    given.unknown.push(name);
    if (value) given.loose.push({ text: value });
    return false;
  }
  for (let at = 1; at < text.length; at++) {
    const [short, rest] = [`-${text[at]}`, text.slice(at + 1)];
    const arity = known.get(short);
    if (!arity) {
      given.unknown.push(short);
      if (rest) given.loose.push({ text: rest });
      return false;
    }
    if (arity === "none") take(short, undefined);
    else {
      // Some parsers drop the = of -o=FILE and some do not, so both readings count.
      if (rest.startsWith("=")) take(short, rest.slice(1));
      return take(short, rest || undefined);
    }
  }
  return false;
}
