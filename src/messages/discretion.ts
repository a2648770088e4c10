import type { Reason } from "../actions/reason.ts";
import type { ActionRecord } from "../actions/record.ts";
import { MASK } from "../policy/masking.ts";
import type { Tool } from "../policy/policy.ts";
import { isCause } from "./appeal-rules.ts";
import { withListsMasked } from "./listed-subjects.ts";

const HAS_LIST = /\b(?:in|notIn)\s*\[/;
/** A model that is told a limit stays just inside it. */
const HAS_LIMIT = /(?:\b(?:min|max|above|below|maxCount) |[<>]=? *)-?\d|\d *[<>]/;

function quotes(pattern: RegExp, reason: Reason | undefined): boolean {
  if (reason && "cause" in reason) return quotes(pattern, reason.cause);
  return reason?.code === "rule" && pattern.test(reason.condition);
}

/** An action for an agent's model: `withoutOthers`, and without the limits in its rule. */
export function withoutLimits(action: ActionRecord, tool: Tool | undefined) {
  const { basis, ending } = action;
  if (!quotes(HAS_LIMIT, basis) && !quotes(HAS_LIMIT, ending)) return withoutOthers(action, tool);
  const bare = (reason: Reason): Reason => {
    if ("cause" in reason) return { ...reason, cause: bare(reason.cause) };
    return reason.code === "rule" && quotes(HAS_LIMIT, reason)
      ? { ...reason, condition: "" }
      : reason;
  };
  return withoutOthers({ ...action, basis: bare(basis), ending: ending && bare(ending) }, tool);
}

/** An action and its tool for an agent, which may repeat a reason to any customer. */
export function withoutOthers(action: ActionRecord, tool: Tool | undefined) {
  if (!quotes(HAS_LIST, action.basis) && !quotes(HAS_LIST, action.ending)) return { action, tool };
  const masked = (reason: Reason): Reason => {
    if ("cause" in reason) return { ...reason, cause: masked(reason.cause) };
    if (reason.code !== "rule" || !quotes(HAS_LIST, reason)) return reason;
    const rule = tool?.rules.find((each) => isCause(each, reason));
    return { ...reason, condition: tool && rule ? withListsMasked(tool, rule).text : MASK };
  };
  const { basis, ending } = action;
  return {
    action: { ...action, basis: masked(basis), ending: ending && masked(ending) },
    tool: tool && { ...tool, rules: tool.rules.map((rule) => withListsMasked(tool, rule)) },
  };
}
