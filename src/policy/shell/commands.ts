import { posix } from "node:path";
import { hasSubcommands } from "./programs/index.ts";
import { type SetName, sets } from "./programs/program.ts";
import { readLine } from "./read-line.ts";
import { everyInvocation, type Invocation, type ShellLine, type Word } from "./shell-line.ts";

/** An entry of `commands`. */
export interface CommandPattern {
  words: readonly string[];
  /** The entry ended in `*`, so further words may follow. */
  open: boolean;
  /** The entry is `$NAME`, a built-in set. */
  set?: SetName | undefined;
}

export interface CommandList {
  operands: readonly CommandPattern[];
  /** The rule also tests `writes`, so it has thought of redirections and output flags. */
  boundsWrites?: boolean | undefined;
}

/** What keeps a line off a list. `word` is the program or the flag, if it can be named. */
export interface Obstacle {
  kind: "program" | "word" | "writes";
  word?: string | undefined;
}

/** A built-in set, or literal words and perhaps a last `*` that stands alone. */
export function readCommandPattern(entry: string): CommandPattern | undefined {
  const set = sets.find((name) => entry === `$${name}`);
  if (set) return { words: [entry], open: false, set };
  const open = /[ \t]\*$/.test(entry);
  const line = readLine(open ? entry.slice(0, -1) : entry);
  const [only, another] = line.invocations;
  // `eval` or `pushd` may be listed, although a line that holds one is always in doubt.
  if (!only || another || !(line.simple || line.parts[0] === entry.replace(/[ \t]+\*$/, "")))
    return;
  const words = only.words.flatMap(({ text, from }) => (text === undefined || from ? [] : [text]));
  return words.length === only.words.length ? { words, open } : undefined;
}

/** Undefined if the answer depends on a word that is not known, or on where the line runs. */
function fits({ words: expected, open }: CommandPattern, words: readonly Word[]) {
  for (const [index, text] of expected.entries()) {
    const word = words[index];
    if (word && (word.text === undefined || word.from)) return undefined;
    if (word?.text !== text) return false;
  }
  const rest = words.slice(expected.length);
  if (open || rest.length === 0) return true;
  return rest.every(({ text, from }) => text === undefined || from === "glob") ? undefined : false;
}

/** For an ask or block rule: whether any command of the line may be on the list. */
export function mayRun({ operands }: CommandList, line: ShellLine): boolean {
  if (line.doubt) return true;
  return everyInvocation(line.invocations).some(({ words, program }) => {
    const [name, ...rest] = words;
    const plain = [{ text: name?.text && posix.basename(name.text) }, ...rest];
    return operands.some((entry) =>
      entry.set
        ? entry.set === program?.set
        : fits(entry, words) !== false || fits(entry, plain) !== false,
    );
  });
}

/** For an allow rule: the first thing in a line without doubt that the list does not take. */
export function obstacleIn(list: CommandList, line: ShellLine): Obstacle | undefined {
  if (line.invocations.length === 0) return { kind: "program" };
  for (const invocation of line.invocations) {
    const obstacle = obstacleOf(list, invocation);
    if (obstacle) return obstacle;
  }
  return line.redirects && !list.boundsWrites ? { kind: "writes" } : undefined;
}

/** `named` is how many of its words an entry spelled out as part of the command around it. */
function obstacleOf(
  list: CommandList,
  invocation: Invocation,
  named?: number,
): Obstacle | undefined {
  const { words, program, nameLength, inner, adjusted } = invocation;
  const bySets = list.operands.some(({ set }) => set);
  const usable = adjusted && !bySets && !words[0]?.text?.includes("/") ? [] : list.operands;
  const entries = usable.filter((entry) => !entry.set && fits(entry, words));
  if (entries.some(({ open }) => !open)) return undefined;
  const lengths = [
    ...entries.map((entry) => entry.words.length),
    ...(named === undefined ? [] : [named]),
  ];
  // Such as `git *`: whoever wrote it meant more than any one row of the table.
  if (lengths.some((length) => length < nameLength)) return undefined;

  const inSet = program?.set && list.operands.some(({ set }) => set === program.set);
  const passes = (!adjusted || bySets) && inner.some((each) => program?.passes?.(each.invocation));
  if (lengths.length === 0 && !inSet && !passes) {
    const length = program || !hasSubcommands(words[0]) ? nameLength : 2;
    const name = words.slice(0, length).map(({ text }) => text);
    const first = program?.passes && inner[0] && obstacleOf(list, inner[0].invocation);
    return first || { kind: "program", word: name.join(" ") };
  }
  const unusual = unusualWord(list, invocation, lengths.includes(nameLength));
  if (unusual) return unusual;
  for (const { invocation: started, at } of inner) {
    const covered = program?.passes && lengths.length > 0 ? Math.min(...lengths) - at : undefined;
    const obstacle = obstacleOf(list, started, covered);
    if (obstacle) return obstacle;
  }
  return undefined;
}

/** An open entry for a program adds the flags that it spells out to those that the table knows. */
function unusualWord(
  list: CommandList,
  invocation: Invocation,
  takesAnyTask: boolean,
): Obstacle | undefined {
  const { words, nameLength, unusual, writingFlags } = invocation;
  const tasks = takesAnyTask ? [] : invocation.tasks;
  if (unusual.length + tasks.length + writingFlags.length === 0) return undefined;
  const name = words.slice(0, nameLength);
  const spelled = list.operands.flatMap((entry) => {
    const start = entry.words.findIndex((_, at) =>
      name.every(({ text }, index) => entry.words[at + index] === text),
    );
    return entry.open && start >= 0 ? entry.words.slice(start + nameLength) : [];
  });
  const isSpelled = (flag: string) =>
    spelled.some(
      (word) =>
        word === flag ||
        word.startsWith(`${flag}=`) ||
        (/^-\w$/.test(flag) && /^-\w+$/.test(word) && word.includes(flag.slice(1))),
    );
  const word = unusual.find((each) => !isSpelled(each));
  if (word !== undefined) return { kind: "word", word };
  const task = tasks.find((each) => !isSpelled(each));
  if (task) return { kind: "program", word: [...name.map(({ text }) => text), task].join(" ") };
  return list.boundsWrites || writingFlags.every(isSpelled) ? undefined : { kind: "writes" };
}
