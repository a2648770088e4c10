import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { definePolicy } from "../../src/index.ts";
import { parseJson } from "../../src/json/parse.ts";
import { enterEmptyFolder, ok } from "../cli/shell.ts";
import { root } from "../support/build.ts";
import { everySnippet, snippetsIn } from "./pages.ts";

const supportDesk = join(root, "examples/policies/support-desk.yaml");

/** Gives the snippet, as a file, to a command that must succeed on the example policy. */
const givenTo = (words, name) => async (code) => {
  enterEmptyFolder();
  writeFileSync(name, code);
  await ok(words, name, "--policy", supportDesk);
};

function asPolicy(code) {
  const rest = { version: 1, tools: { search: { class: "read" } } };
  expect(definePolicy({ ...rest, ...parse(code) }).warnings).toEqual([]);
}

/** The first that fits. Any other YAML is taken for a policy, or a part of one. */
const kinds = [
  [
    "yaml",
    /^scrape_configs:/,
    "is only parsed, since it is Prometheus's",
    (code) => expect(parse(code)).toBeTypeOf("object"),
  ],
  ["yaml", /^dangerous:/, "runs as a red team's cases", givenTo("redteam --cases", "cases.yaml")],
  ["yaml", /^cases:/m, "passes as a policy's tests", givenTo("policy test", "cases.yaml")],
  ["yaml", /^/, "loads as a policy", asPolicy],
  ["json", /^\{"tool"/, "runs in a backtest", givenTo("policy backtest", "calls.jsonl")],
  [
    "json",
    /^/,
    "is only parsed, since it is output or another program's input",
    (code) => expect(parseJson(code)).toBeTypeOf("object"),
  ],
];

for (const { place, language, code } of snippetsIn("yaml", "json")) {
  const [, , what, check] = kinds.find(([own, pattern]) => own === language && pattern.test(code));
  test(`${place} ${what}`, () => check(code));
}

test("every snippet is in a language that these tests know", () => {
  // python/tests/test_manual.py checks those in Python.
  const known = ["ts", "js", "diff", "yaml", "json", "sh", "python", "text", ""];
  expect(everySnippet.filter(({ language }) => !known.includes(language))).toEqual([]);
});
