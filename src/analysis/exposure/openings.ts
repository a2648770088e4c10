import { isMany } from "../../policy/argument-types/index.ts";
import { isMet } from "../../policy/decide/condition.ts";
import type { Field } from "../../policy/field.ts";
import type { Budget, Reference, Tool } from "../../policy/policy.ts";
import type { Condition, Rule } from "../../policy/rule.ts";
import { normalForm } from "../../policy/target.ts";

/** One way for a tool's calls to run unattended. Every allowed call goes through at least one. */
export interface Opening {
  tool: Tool;
  /** Absent for the calls that match no allow rule and are allowed by the tool's score. */
  rule?: Rule | undefined;
  /** All of these are charged for such a call, and must have room for it. */
  budgets: readonly Budget[];
  /** Every value that such a call has passes these. They may leave out some of what it must pass. */
  guards: readonly Condition[];
  /** Set if standing approvals cover the calls. `most` is what one of them grants, in minor units. */
  standing?: { most?: number } | undefined;
}

/** Whom the calls come from. What is left out may be anyone. */
export interface Caller {
  agent?: string | undefined;
  tenant?: string | undefined;
}

const always = ({ conditions }: Rule) => conditions.length === 0;

const rulesFor = (tool: Tool, caller: Caller) =>
  tool.rules.flatMap((rule) => forCaller(rule, caller) ?? []);

/** What a call must pass to get by the ask and block rules. Undefined if no call can. */
export function fencesOf(tool: Tool, caller: Caller): Condition[] | undefined {
  const stopping = rulesFor(tool, caller).filter(({ verdict, cel }) => verdict !== "allow" && !cel);
  return tool.decision || stopping.some(always) ? undefined : stopping.flatMap(fenceOf);
}

export function openingsOf(tool: Tool, caller: Caller = {}): Opening[] {
  const fences = fencesOf(tool, caller);
  if (!fences) return [];
  const allowing = rulesFor(tool, caller).filter(({ verdict }) => verdict === "allow");
  const openings: Opening[] = allowing.map((rule) => ({
    tool,
    rule,
    budgets: [...new Set([...tool.budgets, ...rule.budgets])],
    guards: [...rule.conditions, ...fences],
  }));
  const byScore = tool.score === 0 || (tool.score === 1 && tool.budgets.some(({ cap }) => !cap));
  if (byScore && !allowing.some(always)) {
    openings.push({ tool, budgets: tool.budgets, guards: fences });
  }
  return openings.filter(({ budgets }) => budgets.every((b) => b.currency || b.limit > 0));
}

/** The rule without its tests on a known caller, or undefined if that caller fails one. */
function forCaller(rule: Rule, caller: Caller): Rule | undefined {
  const conditions: Condition[] = [];
  for (const condition of rule.conditions) {
    const { kind } = condition.subject;
    const value = kind === "agent" || kind === "tenant" ? caller[kind] : undefined;
    if (value === undefined) conditions.push(condition);
    else if (!isMet(condition, [{ kind: "scalar", value }], rule.verdict === "allow")) return;
  }
  return conditions.length === rule.conditions.length ? rule : { ...rule, conditions };
}

/** What a call must pass to get by an ask or block rule, where a single test can say it. */
function fenceOf({ conditions: [only, another] }: Rule): Condition[] {
  if (!only || another || only.subject.origin !== "call") return [];
  if (only.test === "above") return [{ ...only, test: "max" }];
  if (only.test === "min") return [{ ...only, test: "below" }];
  if (only.test === "notIn") return [{ ...only, test: "in" }];
  return [];
}

/** The guards that every value of the field passes, whichever subject they name it by. */
export function guardsOn({ tool, guards }: Opening, { source, field }: Reference): Condition[] {
  const isField = (other: Reference | undefined) =>
    other?.source === source && other.field.path === field.path;
  const isRecipient = (of: Field | undefined) => source === "args" && of?.type === "email";
  const targetsRecipients = tool.target?.source === "args" && isRecipient(tool.target.field);
  return guards.filter(({ subject }) => {
    if (subject.kind === "field") return isField(subject.reference);
    if (subject.kind === "recipients") return isRecipient(field);
    if (subject.kind !== "target") return false;
    return isField(tool.target) || (targetsRecipients && isRecipient(field));
  });
}

/** Stands for the counter that calls without a target share. */
const noTarget = "";

/** The counters of a budget that an opening's calls can fall in. Undefined if there is no end to them. */
export function holdersOf(opening: Opening, { per }: Budget): readonly string[] | undefined {
  const { target } = opening.tool;
  if (per === "run" || per === "user") return undefined;
  if (per !== "target" || !target) return [noTarget];
  let fewest: string[] | undefined;
  for (const guard of guardsOn(opening, target)) {
    if (guard.test !== "equals" && guard.test !== "in") continue;
    // An empty list gets by an ask rule on it, and other email arguments can then be the target.
    const fence = !opening.rule?.conditions.includes(guard);
    if (fence && guard.subject.kind === "field" && isMany(target.field)) continue;
    const names = new Set(guard.operands.map((value) => `=${normalForm(String(value))}`));
    if (!fewest || names.size < fewest.length) fewest = [...names];
  }
  return fewest;
}
