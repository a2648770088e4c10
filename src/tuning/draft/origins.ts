import type { DraftArgument } from "./arguments.ts";
import { wordsOf } from "./class.ts";

/** Marks a line that the draft proposes. It is a comment until a person takes the mark away. */
const MARK = "#+ ";

const budgets = {
  "named-payees": "{ amount: 500, currency: USD, per: agent, window: 24h }",
  "named-recipients": "{ calls: 20, per: agent, window: 24h }",
};

export interface ProposedRule {
  budget: keyof typeof budgets;
  lines: string[];
}

const destinations = /^(?:recipient|payee|account|channel)$/;

/** For a tool that pays or writes to someone: a rule for those whom the user named. */
export function proposeRule(
  toolClass: string,
  args: readonly DraftArgument[],
  target: string | undefined,
): ProposedRule | undefined {
  const has = (wanted: DraftArgument["type"]) => args.some(({ type }) => type === wanted);
  const pays = toolClass === "money" && has("money");
  if (!pays && (toolClass !== "write-external" || has("money"))) return undefined;
  const isDestination = destinations.test(wordsOf(target ?? "").at(-1) ?? "");
  const subjects = [...(has("email") ? ["recipients"] : []), ...(isDestination ? ["target"] : [])];
  if (subjects.length === 0) return undefined;
  const tests = [...subjects, "links"].map((subject) => `${subject}: { from: [user] }`);
  const budget = pays ? "named-payees" : "named-recipients";
  const lines = [
    "rules:",
    `  - if: { ${tests.join(", ")} }`,
    "    then: allow",
    `    budgets: [${budget}]`,
  ];
  return { budget, lines: lines.map((line) => MARK + line) };
}

/** The budgets that the proposed rules need, and what to do about them. */
export function proposedBudgets(rules: readonly ProposedRule[], hasHeading: boolean): string[] {
  if (rules.length === 0) return [];
  const names = [...new Set(rules.map(({ budget }) => budget))];
  return [
    "",
    "# The marked lines let a call run alone if it goes to someone whom the user named in that run.",
    "# Check the limits, then remove the marks. To add contacts or past payees, give the tool that",
    '# lists them returns: { vouches: { known: "[].FIELD" } }, and write from: [user, known].',
    ...(hasHeading ? [] : [`${MARK}budgets:`]),
    ...names.map((name) => `${MARK}  ${name}: ${budgets[name]}`),
  ];
}
