import type { Search } from "../../lookup.ts";
import { namesIn } from "../flags.ts";
import type { Word } from "../shell-line.ts";
import { type Program, type Run, textsOf } from "./program.ts";

const BARE = new Set(
  namesIn(`( ) ! -not -a -and -o -or -print -print0 -ls -prune -quit -depth -xdev -mount -empty
    -readable -writable -executable -true -false`),
);

const WITH_VALUE = new Set(
  namesIn(`-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth
    -size -mtime -mmin -ctime -cmin -atime -amin -newer -newermt -perm -user -group -links -printf`),
);

interface Term {
  name: string;
  value?: string | undefined;
  command?: readonly Word[];
}

function readTerms(words: readonly Word[], run: Run): Term[] {
  const terms: Term[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as Word;
    const name = word.text ?? "";
    if (name === "-exec") {
      const ends = ({ text }: Word, index: number) =>
        index > at && (text === ";" || (text === "+" && words[index - 1]?.text === "{}"));
      const end = words.findIndex(ends);
      const command = words.slice(at + 1, end < 0 ? undefined : end);
      // A word that is not known could be the ; that ends it.
      if (!textsOf(command)) run.unusual([{ text: undefined }]);
      terms.push({ name, command });
      at += command.length + 1;
    } else if (WITH_VALUE.has(name)) {
      const value = words[++at];
      if (value?.splits) run.unusual([value]);
      terms.push({ name, value: value?.text });
    } else {
      if (!BARE.has(name)) run.unusual([word]);
      terms.push({ name });
    }
  }
  return terms;
}

/** Names of which every file that passes the terms has one. Undefined if it may have any. */
function namesPassing(terms: Term[]): string[] | undefined {
  const alternatives: (string[] | undefined)[] = [undefined];
  let negated = false;
  for (let term = terms.shift(); term && term.name !== ")"; term = terms.shift()) {
    if (term.name === "-o" || term.name === "-or") alternatives.push(undefined);
    else if (term.name === "!" || term.name === "-not") negated = true;
    else {
      const own = /^-i?name$/.test(term.name) && term.value ? [term.value] : undefined;
      const names = term.name === "(" ? namesPassing(terms) : own;
      if (!negated) alternatives[alternatives.length - 1] ??= names;
      negated = false;
    }
  }
  return alternatives.includes(undefined) ? undefined : alternatives.flatMap((each) => each ?? []);
}

const acts = ({ name }: Term) => /^-(?:exec|print|ls)/.test(name);

export const find: Program = {
  names: ["find"],
  set: "look",
  style: "none",
  operands(run) {
    const follows = run.operands[0]?.text === "-L";
    const words = run.operands.slice(follows ? 1 : 0);
    const first = words.findIndex(({ text }) => /^[-(!]/.test(text ?? ""));
    const places = first < 0 ? words : words.slice(0, first);
    const terms = readTerms(words.slice(places.length, places.length + 500), run);
    const roots = textsOf(places);
    run.use("lists", places);
    if (!roots || words.length > places.length + 500) return run.unusual([{ text: undefined }]);

    const search: Search = {
      roots: roots.length > 0 ? roots : ["."],
      // An action before the last term gets files that the later tests would have refused.
      only: terms.slice(0, -1).some(acts) ? undefined : namesPassing([...terms]),
      follows: follows ? "all" : undefined,
    };
    const found: Word = { text: undefined, found: run.located(search) };
    for (const { command } of terms) {
      if (!command) continue;
      const named = (word: Word) => (word.text?.includes("{}") ? { text: undefined } : word);
      run.start(command.map((word) => (word.text === "{}" ? found : named(word))));
    }
    if (terms.every((term) => !acts(term) || /^-print0?$/.test(term.name))) run.prints(search);
  },
};
