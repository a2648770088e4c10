import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffChars } from "diff";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { loadPolicy } from "../../src/index.ts";
import { writeAddition } from "../../src/tuning/recalibrate/patch.ts";
import { scratchFolder } from "../support/stores.ts";

const awkward = ["a, b", "010", "x: y", "#z", "*", "null", 'it\'s "so"', "[", " pad "];
const addition = {
  tool: "wipe",
  rules: [{ name: "new", if: { "args.table": { in: awkward } }, then: "allow", budgets: ["more"] }],
  budgets: { more: { calls: 3, per: "agent", window: "24h" } },
};
const head = "# Top\nversion: 1\nclasses:\n  destructive: { approvers: ops }\n";
const wipe = "tools:\n  wipe:\n    class: destructive\n    args: { table: string }";
const block = `${head}${wipe}\n    rules:\n      - if: { agent: { in: [x] } }\n        then: ask # why\n`;

test.each([
  ["block style", `${block}\n  # Next\n  look: { class: read }\n# End\n`],
  ["no rules, no budgets and no last line break", `${head}${wipe}`],
  ["CRLF and a byte order mark", `\ufeff${block.slice(6).replaceAll("\n", "\r\n")}`],
  ["a list level with its key", `${head}${wipe}\n    rules:\n    - then: ask\n      quorum: 2\n`],
  ["four spaces", stringify(parse(block), { indent: 4 })],
  ["a block scalar last", `${head}${wipe}\n    description: |\n      Gone\n      # for good\n\n`],
  ["empty keys", `${head}budgets: # later\n${wipe}\n    rules:\n`],
  ["empty collections", `${head}budgets: {}\n${wipe}\n    rules: []\n`],
  ["one line", `${head}tools:\n  wipe: { class: destructive, args: { table: string }, } # x\n`],
  ["document markers", `---\n${block}...\n`],
  [
    "a merge",
    `${head}tools:\n  a: &base { class: destructive }\n  wipe:\n    <<: *base\n    args: { table: string }\n`,
  ],
  ["JSON", JSON.stringify(parse(block), null, 2)],
  ["JSON with tabs", JSON.stringify(parse(block), null, "\t")],
  ["JSON on one line", JSON.stringify(parse(block))],
])("a policy with %s only gains text, and loads", async (name, text) => {
  const written = String(writeAddition(text, addition, "A note."));
  expect(diffChars(text, written).filter(({ removed }) => removed)).toEqual([]);
  if (name.startsWith("JSON")) expect(JSON.parse(written).budgets).toEqual(addition.budgets);
  if (name.startsWith("CRLF")) expect(written).not.toMatch(/[^\r]\n/);

  const file = join(scratchFolder(), "policy.yaml");
  writeFileSync(file, written);
  const { rules } = (await loadPolicy(file)).tools.get("wipe");
  expect(rules.at(-1)).toMatchObject({
    id: "new",
    conditions: [{ operands: awkward }],
    budgets: [{ limit: 3 }],
  });
});

test.each([
  ["is another's alias", `${head}tools:\n  a: &a { class: destructive }\n  wipe: *a\n`],
  ["lends its entry to another", `${head}tools:\n  wipe: &a { class: destructive }\n  b: *a\n`],
  [
    "inherits its rules",
    `${head}tools:\n  a: &a { class: read, rules: [{ then: block }] }\n  wipe: { <<: *a }\n`,
  ],
])("a tool that %s is left to be changed by hand", (_name, text) => {
  expect(writeAddition(text, addition, "A note.")).toBeUndefined();
});

test("every tool of the example policy takes a rule", () => {
  const text = readFileSync("examples/policies/support-desk.yaml", "utf8");
  const tools = Object.keys(parse(text).tools);
  expect(tools.filter((tool) => writeAddition(text, { ...addition, tool }, "A note."))).toEqual(
    tools,
  );
});
