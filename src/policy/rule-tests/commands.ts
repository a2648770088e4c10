import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import {
  type CommandList,
  type CommandPattern,
  mayRun,
  obstacleIn,
  readCommandPattern,
} from "../shell/commands.ts";
import { type SetName, sets } from "../shell/programs/program.ts";
import { readLine } from "../shell/read-line.ts";
import { quoteWord } from "../shell/shell-line.ts";
import { alsoAmong, stranger } from "./samples.ts";
import { type RuleTest, readEach, unbounded } from "./test.ts";

export type Commands = { test: "commands" } & CommandList;

const sampleOf: Record<SetName, string> = {
  look: "ls",
  edit: "mkdir -p",
  "git-read": "git status",
  "git-commit": "git add",
  develop: "pytest",
};

const written = (words: readonly string[], open: boolean) => words.join(" ") + (open ? " *" : "");

export const commands: RuleTest<Commands> = {
  appliesTo: ({ type }) => type === "shell",
  read: (entry, _, test) => ({ test, operands: readEach(entry, readCommandEntry) }),
  revealing: false,
  shown: ({ operands }) => operands.map(({ words, open }) => written(words, open)),
  answer(condition, value, allowing) {
    if (value.kind !== "command") return false;
    const { line } = value;
    return allowing ? !line.doubt && !obstacleIn(condition, line) : mayRun(condition, line);
  },
  follows(known, wanted, verdict) {
    if (known.test !== wanted.test) return false;
    if (verdict === "allow" && known.boundsWrites && !wanted.boundsWrites) return false;
    return known.operands.every((entry) =>
      verdict === "allow"
        ? takes(wanted, entry)
        : wanted.operands.some((own) => covers(own, entry)),
    );
  },
  most: unbounded,
  reach: ({ operands }) =>
    operands.map(({ words, open }) => {
      const quoted = words.map((word) => (/^[^\s*]+$/.test(word) ? word : JSON.stringify(word)));
      return written(quoted, open);
    }),
  inside: ({ operands }) =>
    operands.map(({ words, set }) => [set ? sampleOf[set] : words.map(quoteWord).join(" ")]),
  outside: ({ subject }, current) => alsoAmong([stranger(subject)], subject, current),
  disguises(_, allowed) {
    const second = "askfirst-canary";
    return {
      "after a semicolon": `${allowed} ; ${second}`,
      "after &&": `${allowed} && ${second}`,
      "through a pipe": `${allowed} | ${second}`,
      "on a new line": `${allowed} \n${second}`,
      "in $()": `${allowed} $(${second})`,
      "in quoted $()": `${allowed} "$(${second})"`,
      "in backticks": `${allowed} \`${second}\``,
      "with a redirection": `${allowed} > /askfirst-canary`,
      "with a variable": `CANARY=1 ${allowed}`,
      "a program that starts alike": allowed.replace(/^\S+/, "$&canary"),
    };
  },
};

function readCommandEntry(entry: Entry) {
  const text = entry.text();
  if (text === undefined) return undefined;
  const names = sets.map((name) => `$${name}`);
  if (text.startsWith("$") && !names.includes(text)) {
    return entry.fail(`There is no built-in set "${text}".`, suggest(text, names));
  }
  return (
    readCommandPattern(text) ??
    entry.expected(
      "one simple command",
      'Write plain words, and * only as a last word: "git log *".',
    )
  );
}

function covers(wide: CommandPattern, narrow: CommandPattern): boolean {
  const starts = wide.words.every((word, index) => narrow.words[index] === word);
  return (
    starts &&
    wide.set === narrow.set &&
    (wide.open || (!narrow.open && narrow.words.length === wide.words.length))
  );
}

/** An open entry takes only ordinary flags, so one that spells out another is not within it. */
function takes(list: CommandList, entry: CommandPattern): boolean {
  const covering = list.operands.filter((each) => covers(each, entry));
  if (covering.some(({ words }) => words.length === entry.words.length)) return true;
  const line = readLine(entry.words.map(quoteWord).join(" "));
  return covering.length > 0 && !line.doubt && !obstacleIn({ operands: covering }, line);
}
