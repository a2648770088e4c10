import type { Reason } from "../actions/reason.ts";
import type { ActionRecord } from "../actions/record.ts";
import { MASK } from "../policy/masking.ts";
import type { Tool } from "../policy/policy.ts";
import { isCause } from "./appeal-rules.ts";
import { withListsMasked } from "./listed-subjects.ts";

const HAS_LIST = /\b(?:in|notIn)\s*\[/;

function quotesList(reason: Reason | undefined): boolean {
  if (reason?.code === "local_prompt") return quotesList(reason.cause);
  return reason?.code === "rule" && HAS_LIST.test(reason.condition);
}

/** An action and its tool for an agent, whose model may repeat a reason to any customer. */
export function withoutOthers(action: ActionRecord, tool: Tool | undefined) {
  if (!quotesList(action.basis) && !quotesList(action.ending)) return { action, tool };
  const masked = (reason: Reason): Reason => {
    if (reason.code === "local_prompt") return { ...reason, cause: masked(reason.cause) };
    if (reason.code !== "rule" || !quotesList(reason)) return reason;
    const rule = tool?.rules.find((each) => isCause(each, reason));
    return { ...reason, condition: tool && rule ? withListsMasked(tool, rule).text : MASK };
  };
  const { basis, ending } = action;
  return {
    action: { ...action, basis: masked(basis), ending: ending && masked(ending) },
    tool: tool && { ...tool, rules: tool.rules.map((rule) => withListsMasked(tool, rule)) },
  };
}
