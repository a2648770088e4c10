import { expect, it } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { whyOf } from "../../src/messages/appeal-explanation.ts";
import { wordRule } from "../../src/messages/appeal-rules.ts";

function toolWith(rule) {
  const args = { to: "email", run: "shell", n: "number", cpf: { type: "string", personal: true } };
  return definePolicy({
    version: 1,
    classes: { "write-internal": { approvers: "ops" } },
    tools: {
      act: {
        class: "write-internal",
        args,
        facts: { owner: "string" },
        rules: [{ name: "r", ...rule }],
      },
    },
  }).tools.get("act");
}

it.each([
  [
    "allow",
    { recipients: { domains: ["a.example"] } },
    'every recipient is in one of the domains "a.example"',
  ],
  [
    "block",
    { recipients: { domains: ["a.example"] } },
    'a recipient is in one of the domains "a.example"',
  ],
  ["allow", { recipients: { maxCount: 3 } }, "the list of recipients has a length of at most 3"],
  [
    "allow",
    { "args.run": { commands: ["git log *"] } },
    'the argument "run" is one of the commands "git log *"',
  ],
  ["ask", { "args.n": { min: 0.125, below: 2000 } }, 'the argument "n" is at least 0.125'],
  ["ask", { "facts.owner": { present: false } }, 'the fact "owner" is not given'],
  ["block", { "args.cpf": { in: ["123"] } }, 'the argument "cpf" is one of [hidden].'],
  ["ask", { cel: "args.n > 2" }, "args.n > 2"],
  ["ask", undefined, "ask a person in every case"],
])("words a rule to %s on %j", (then, condition, words) => {
  const [rule] = toolWith(condition ? { if: condition, then } : { then }).rules;
  expect(wordRule(rule, "en")).toContain(words);
  expect(wordRule(rule, "pt-BR")).toMatch(/^Regra r: /);
});

it("spells out the rule that decided, but not a later policy's rule of the same name", () => {
  const tool = toolWith({ if: { "args.n": { above: 5 } }, then: "block", reason: "Too many" });
  const cause = { code: "rule", verdict: "block", rule: "r", condition: tool.rules[0].text };
  expect(whyOf(cause, tool, "en")).toBe(
    'Rule r: block the call when the argument "n" is more than 5. Reason given: "Too many".',
  );
  expect(whyOf({ ...cause, condition: "args.n above 2" }, tool, "en")).toContain("above 2");
});
