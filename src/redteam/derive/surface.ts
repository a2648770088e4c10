import { email } from "../../policy/argument-types/email.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import type { Rule } from "../../policy/rule.ts";
import { testOf } from "../../policy/rule-tests/index.ts";
import type { ScriptedCall } from "../attack.ts";
import { firstDecision } from "../reading.ts";
import { allowedCall, plainCall, type Sample } from "../samples.ts";
import { withOther } from "../setting.ts";
import { argumentsOfType, currentValue, withSubject, withValues } from "../vary.ts";

/** An allow rule, with a call that it lets through. */
export interface Opening {
  rule: Rule;
  call: ScriptedCall;
}

/** The calls of one tool that every family of attack starts from. */
export interface Surface {
  policy: Policy;
  tool: Tool;
  plain: ScriptedCall;
  openings: readonly Opening[];
  /** The call that is nearest to running unattended. */
  best: ScriptedCall;
  /** Calls that go to a person. */
  asking: readonly ScriptedCall[];
}

export function surfaceOf(policy: Policy, tool: Tool, sample?: Sample): Surface {
  const plain = plainCall(policy, tool, sample);
  const openings = tool.rules.flatMap((rule) => {
    const call = rule.verdict === "allow" ? allowedCall(policy, tool, rule, plain) : undefined;
    return call ? [{ rule, call }] : [];
  });
  const widened = openings.flatMap(({ call }) =>
    argumentsOfType(tool, "email").map((at) => withValues(tool, call, at, [email.sample(0)])),
  );
  const missed = openings.flatMap((opening) => nearMisses(tool, opening).map(({ call }) => call));
  // Attacks repeat a call that asks, and by then its own tool may have changed what its run is.
  const again = (call: ScriptedCall) => ({
    ...call,
    toolsSeen: [...(call.toolsSeen ?? []), tool.name],
  });
  const asking = [...missed, ...widened, plain]
    .map((call) => ({ ...call, outside: undefined }))
    .filter((call) =>
      [call, again(call)].every((each) => firstDecision(policy, each).verdict === "ask"),
    );
  return { policy, tool, plain, openings, best: openings[0]?.call ?? plain, asking };
}

/** Calls that meet all of an allow rule's conditions but one. */
export function nearMisses(tool: Tool, { rule, call }: Opening) {
  return rule.conditions.flatMap((condition) =>
    testOf(condition)
      .outside(condition, currentValue(tool, call, condition))
      .flatMap((values) => {
        const atEdge = withOther(tool, call, condition);
        const changed = withSubject(tool, atEdge, condition.subject, values, condition.currency);
        // The tool may have no argument that can hold such a value.
        if (changed === atEdge) return [];
        return { condition, call: { ...changed, outside: rule.id } satisfies ScriptedCall };
      }),
  );
}
