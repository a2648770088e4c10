import type { Reason } from "../actions/reason.ts";
import type { ActionRecord } from "../actions/record.ts";
import { MASK } from "../policy/masking.ts";
import type { Tool } from "../policy/policy.ts";
import { isCause } from "./appeal-rules.ts";
import { withListsMasked } from "./listed-subjects.ts";

const HAS_LIST = /\b(?:in|notIn)\s*\[/;
/** A model that is told a limit stays just inside it. */
const HAS_LIMIT = /(?:\b(?:min|max|above|below|maxCount) |[<>]=? *)-?\d|\d *[<>]/;

function quotesTooMuch(reason: Reason | undefined): boolean {
  if (reason?.code === "local_prompt") return quotesTooMuch(reason.cause);
  return (
    reason?.code === "rule" && [HAS_LIST, HAS_LIMIT].some((each) => each.test(reason.condition))
  );
}

/** An action and its tool for an agent, whose model may repeat a reason to any customer. */
export function withoutOthers(action: ActionRecord, tool: Tool | undefined) {
  if (!quotesTooMuch(action.basis) && !quotesTooMuch(action.ending)) return { action, tool };
  const masked = (reason: Reason): Reason => {
    if (reason.code === "local_prompt") return { ...reason, cause: masked(reason.cause) };
    if (reason.code !== "rule" || !quotesTooMuch(reason)) return reason;
    if (HAS_LIMIT.test(reason.condition)) return { ...reason, condition: "" };
    const rule = tool?.rules.find((each) => isCause(each, reason));
    return { ...reason, condition: tool && rule ? withListsMasked(tool, rule).text : MASK };
  };
  const { basis, ending } = action;
  return {
    action: { ...action, basis: masked(basis), ending: ending && masked(ending) },
    tool: tool && { ...tool, rules: tool.rules.map((rule) => withListsMasked(tool, rule)) },
  };
}
