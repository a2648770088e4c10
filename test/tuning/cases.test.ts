import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { askfirst, enterEmptyFolder } from "../cli/shell.ts";

const example = resolve("examples/policies/support-desk.yaml");
const people = "people: { ana@books.example: [accounts] }\n";
const refund = (amount, order = "A") =>
  `tool: refund_order, args: { order: ${order}, amount: ${amount} }`;
const sequence = (...steps) =>
  `${people}cases:\n  - steps:\n${steps.map((s) => `    - { ${s} }\n`).join("")}`;

function run(cases, flags = "") {
  enterEmptyFolder();
  copyFileSync(example, "askfirst.yaml");
  writeFileSync("askfirst.test.yaml", cases);
  return askfirst(`policy test ${flags}`.trim());
}

test("the example's cases pass, reach every rule and leave no store", async () => {
  enterEmptyFolder();
  const { code, stdout } = await askfirst("policy test --strict --policy", example);
  expect([code, stdout]).toEqual([0, expect.stringContaining("0 failed. Rules reached: 7 of 7.")]);
  expect(existsSync(".askfirst")).toBe(false);
});

test.each([
  [[`${refund(31)}, expect: allow`], "4: Expected decision allow, but got ask."],
  [[`${refund(5)}, expect: { rule: unsure }`], "Expected rule unsure, but got goodwill."],
  [[`${refund(31)}, expect: { quorum: 2 }`], "Expected quorum 2, but got 1."],
  [[`${refund(31)}, expect: { approvers: [x] }`], "Expected approvers x, but got accounts."],
  [[`${refund(10)}, repeat: 5, expect: allow`], "Call 4 of 5: Expected decision allow"],
  [[refund(31), "wait: 7h, expect: expired"], "5: Expected state expired, but got pending."],
  [[refund(31), "approve: ana@books.example, expect: refused"], "Expected a refusal"],
  [[`${refund(31)}, expect: ask`, "wait: 8h", "approve: ana@books.example"], "6: The gate refused"],
])("a case that is wrong fails at its line: %j", async (steps, message) => {
  const { code, stdout } = await run(sequence(...steps));
  expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
});

test.each([
  [
    `${refund(31)}, as: first`,
    refund(32, "B"),
    "reject: ana@books.example, on: first, expect: rejected",
    "wait: 1m, expect: pending",
  ],
  [refund(90), "edit: ana@books.example, args: { order: A, amount: 40 }, expect: approved"],
  [refund(90), "requestChanges: ana@books.example", `${refund(1)}, expect: ask`],
  [refund(90), "approve: ana@books.example", "wait: 2h, expect: succeeded"],
  [`${refund(90)}, tenant: livraria, expect: { approvers: tesouraria }`],
  [`${refund(15001)}, expect: { decision: block, budget: daily-payout }`],
])("a sequence that is right passes: %s, %s", async (...steps) => {
  const { code, stdout } = await run(sequence(...steps));
  expect(code, stdout).toBe(0);
});

test("each case starts with fresh budgets", async () => {
  const one = `  - { ${refund(30)}, expect: allow }\n`;
  expect((await run(`cases:\n${one}${one}`)).code).toBe(0);
});

test("rules that no case reaches are listed, and fail only with --strict", async () => {
  const { code, stdout } = await run(sequence(`${refund(5)}, expect: allow`), "--json");
  const rules = JSON.parse(stdout).unreached.map(({ rule }) => rule);
  expect(rules).toEqual([
    "large-refund",
    "unsure",
    "disputed",
    "staff-only",
    "look-only",
    "bulk-erase",
  ]);
  expect([code, (await askfirst("policy test --strict")).code]).toEqual([0, 1]);
});

test("a block that comes from a misspelt tool is pointed out", async () => {
  const { stdout } = await run(sequence("tool: export_costumers, expect: block"));
  expect(stdout).toContain("No rule saw the call on line 4");
});

test("JUnit counts the failures, and keeps a name as text", async () => {
  await run(
    `cases:\n  - { name: "<b>&\\"\\e", ${refund(31)}, expect: allow }`,
    "--junit out/junit.xml",
  );
  const xml = readFileSync("out/junit.xml", "utf8");
  expect(xml).toContain('<testsuite name="askfirst.test.yaml" tests="1" failures="1">');
  expect(xml).toContain('name="&#60;b&#62;&#38;&#34;\\u{1B}"');
  expect(xml).toContain('<failure message="Line 2: Expected decision allow');
  expect(xml).toContain("<skipped ");
});

test("--junit does not overwrite the cases", async () => {
  const cases = sequence(`${refund(5)}, expect: allow`);
  expect((await run(cases, "--junit askfirst.test.yaml")).code).toBe(2);
  expect(readFileSync("askfirst.test.yaml", "utf8")).toBe(cases);
});

test.each([
  ["cases: []", "The file has no cases."],
  ["- tool: x", "The file has no cases."],
  [sequence(refund(5)), "expects nothing"],
  [sequence(`${refund(5)}, expect: {}`), "expects nothing"],
  [sequence(`${refund(5)}, expcet: allow`), 'Did you mean "expect"?'],
  [sequence(`${refund(5)}, expect: deny`), 'Did you mean "block"?'],
  [sequence("approve: ana@books.example, expect: approved"), "4:7: No call comes before"],
  [sequence(refund(90), "approve: anna@books.example"), 'Did you mean "ana@books.example"?'],
  [sequence(refund(90), "wait: 5, expect: expired"), "a duration above zero"],
  [sequence(`${refund(5)}, repeat: 10001, expect: allow`), "1 to 10000"],
])("a mistake in the file is bad input: %j", async (cases, message) => {
  const { code, stderr } = await run(cases);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
