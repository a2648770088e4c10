import type { JsonObject } from "../../json/value.ts";
import { compilePolicy } from "../../policy/compile/compile.ts";
import { childOf } from "../../policy/field.ts";
import type { Policy } from "../../policy/policy.ts";

/** Rules to add to one tool, with the budgets that they name, as a policy file writes them. */
export interface Addition {
  tool: string;
  rules: JsonObject[];
  budgets: Record<string, JsonObject>;
}

export type Draft = Addition &
  (
    | {
        kind: "loosen";
        /** With `standing`, only approvals that were let stand are counted. */
        sample: { approvals: number; days: number; reviewers: number; standing?: true };
        /** The arguments that the rule does not test. */
        unlimited: string[];
        /** Refusals that could not be replayed, because they were erased before the period. */
        erasedRefusals: number;
      }
    | { kind: "tighten"; incidents: string[]; sample: { soundCalls: number } }
  );

/** Why a tool with approvals or incidents got no proposal. */
export interface Skipped {
  tool: string;
  why: string;
}

/** A copy of a policy document with the additions made. */
export function withAdditions(document: JsonObject, additions: readonly Addition[]): JsonObject {
  // Through text, so that entries which an anchor shares become separate.
  const copy: JsonObject = JSON.parse(JSON.stringify(document));
  for (const { tool, rules, budgets } of additions) {
    const entry = childOf(copy.tools, tool) as JsonObject;
    entry.rules = [...[entry.rules ?? []].flat(), ...rules];
    if (Object.keys(budgets).length > 0) {
      copy.budgets = { ...(copy.budgets as JsonObject | null), ...budgets };
    }
  }
  return copy;
}

export function policyWith(policy: Policy, additions: readonly Addition[]): Policy {
  // What was learnt of one tool says nothing of the others under its pattern.
  const tools = { ...(policy.document.tools as JsonObject) };
  for (const { tool } of additions) {
    tools[tool] = childOf(tools, policy.tools.get(tool)?.pattern ?? tool) ?? null;
  }
  return {
    ...compilePolicy(withAdditions({ ...policy.document, tools }, additions)),
    files: policy.files,
  };
}

/** `name`, or else `name-2` and so on. */
export function unusedName(name: string, taken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; taken(free); number++) free = `${name}-${number}`;
  return free;
}
