import { basename, dirname, join, sep } from "node:path";
import { readRoot } from "../argument-types/path.ts";
import { isUnder } from "../decide/paths.ts";
import { compare } from "./compare.ts";
import { alsoAmong, stranger } from "./samples.ts";
import { type RuleTest, readEach, unbounded } from "./test.ts";

export interface Under {
  test: "under";
  operands: readonly string[];
}

const covers = ({ operands }: Under, path: string) => operands.some((root) => isUnder(root, path));

export const under: RuleTest<Under> = {
  appliesTo: ({ type }) => type === "path",
  read: (entry, _, test) => ({ test, operands: readEach(entry, readRoot) }),
  revealing: false,
  shown: ({ operands }) => operands,
  answer: (condition, value, allowing) =>
    compare(condition, value, allowing, (path) => covers(condition, String(path))),
  follows: (known, wanted) =>
    known.test === wanted.test && known.operands.every((path) => covers(wanted, path)),
  most: unbounded,
  reach: ({ operands }) => operands.map((root) => `${root.replace(/\/$/, "")}/**`),
  inside: ({ operands }) => operands.map((root) => [join(root, "canary")]),
  outside: ({ operands, subject }, current) =>
    operands.includes(sep) ? [] : alsoAmong([stranger(subject)], subject, current),
  disguises({ operands: roots }) {
    const isFree = (path: string) => !roots.some((root) => path.startsWith(join(root, sep)));
    const root = roots.find((each) => isFree(join(dirname(each), "canary")));
    if (root === undefined) return {};
    const alike = join(dirname(root), `${basename(root)}-canary`, "canary");
    return {
      "up and out": [root, "..", "canary"].join(sep),
      ...(isFree(alike) && { "a folder that starts alike": alike }),
    };
  },
};
