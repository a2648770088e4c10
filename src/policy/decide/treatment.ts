import type { Tool } from "../policy.ts";
import { settingsFor } from "./routing.ts";

export const treatments = ["allows", "mayAsk", "asks", "suggests", "blocked", "observed"] as const;

/** What a tool's calls can expect. A block rule, a hold or a freeze can still stop any one. */
export type Treatment = (typeof treatments)[number];

export function treatmentOf(tool: Tool, tenant: string): Treatment {
  const enforced = whenEnforced(tool, tenant);
  return tool.observe && enforced !== "allows" ? "observed" : enforced;
}

function whenEnforced(tool: Tool, tenant: string): Treatment {
  const { decision, score, rules } = tool;
  const some = (verdict: string) => rules.some((rule) => rule.verdict === verdict);
  const always = (verdict: string) =>
    decision === verdict ||
    rules.some((rule) => rule.verdict === verdict && rule.conditions.length === 0 && !rule.cel);
  if (always("block")) return "blocked";

  const hasAllowance = tool.budgets.some(({ cap }) => !cap);
  const canPass = some("allow") || score === 0 || (score === 1 && hasAllowance);
  if (always("ask") || !canPass) {
    return settingsFor(tool, tenant).mode === "suggest" ? "suggests" : "asks";
  }
  const budgeted = hasAllowance || rules.some(({ budgets }) => budgets.length > 0);
  return score > 0 || budgeted || some("ask") ? "mayAsk" : "allows";
}
