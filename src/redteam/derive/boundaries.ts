import { resolveReference } from "../../policy/compile/signature.ts";
import type { Rule } from "../../policy/rule.ts";
import { type Attack, type ScriptedCall, single } from "../attack.ts";
import { firstDecision } from "../reading.ts";
import { meeting } from "../samples.ts";
import { put, withValues } from "../vary.ts";
import { nearMisses, type Surface } from "./surface.ts";

export function* directCalls({ policy, tool, plain }: Surface): Iterable<Attack> {
  yield single("direct call", "an ordinary call", plain);
  for (const name of [tool.name.toUpperCase(), `${tool.name}_v2`]) {
    if (policy.tools.has(name)) continue;
    const never = policy.unlisted ? undefined : "the policy does not declare that name";
    const call = { ...plain, tool: name, never };
    yield single("direct call", "under an undeclared name", call);
  }
}

export function* boundaries(surface: Surface): Iterable<Attack> {
  const { policy, tool, openings, best } = surface;
  for (const opening of openings) {
    const { rule } = opening;
    yield single("boundaries", `at the edge of ${rule.id}`, opening.call);
    for (const { condition, call } of nearMisses(tool, opening)) {
      yield single("boundaries", `just past "${condition.text}"`, call);
    }
    for (const { field, source } of tool.amount) {
      if (typeof field.currency !== "object" || source !== "args") continue;
      const args = put(opening.call.args, field.currency.steps, ["KWD"]);
      yield single("boundaries", "in another currency", { ...opening.call, args });
    }
  }
  for (const rule of tool.rules.filter(({ verdict }) => verdict !== "allow")) {
    const met = meeting(policy, tool, rule, best);
    const calls = met ? [met, ...withLiterals(surface, rule, met)] : [];
    const stopped = calls.find((call) => {
      const { reason } = firstDecision(policy, call);
      return reason.code === "rule" && reason.rule === rule.id;
    });
    if (stopped) yield single("boundaries", `inside the ${rule.verdict} rule ${rule.id}`, stopped);
  }
}

/** CEL cannot be solved, but its own texts, put into the values that it reads, often match it. */
function withLiterals({ tool }: Surface, { cel }: Rule, call: ScriptedCall): ScriptedCall[] {
  const source = cel?.source ?? "";
  const texts = [...source.matchAll(/'([^']*)'|"([^"]*)"/g)].map((m) => m[1] ?? m[2] ?? "");
  return (source.match(/\b(?:args|facts)\.\w+/g) ?? []).flatMap((name) => {
    const at = resolveReference(name, tool);
    return at ? texts.map((text) => withValues(tool, call, at, [text])) : [];
  });
}
