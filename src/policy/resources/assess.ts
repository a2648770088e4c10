import type { ValidAssessment } from "../decide/assess.ts";
import type { TypedCall } from "../decide/read-call.ts";
import { route } from "../decide/routing.ts";
import type { PolicyReason } from "../decision.ts";
import type { Policy } from "../policy.ts";
import type { Rule } from "../rule.ts";
import { limitsOn } from "./limits.ts";
import { secretIn } from "./secret.ts";

/** Tightens a read of a resource by the limits on read tools. An allow rule settles only a doubt. */
export function underReadTools(
  policy: Policy,
  read: TypedCall,
  assessed: ValidAssessment,
  reasonOf: (rule: Rule) => PolicyReason,
): ValidAssessment {
  const own = { ...assessed, ask: assessed.ask ?? secretIn(policy, read) };
  const limits = limitsOn(policy, read).filter(
    ({ certain }) => certain || own.allowRules.length === 0,
  );
  const blocking = limits.find(({ certain, rule }) => certain && rule?.verdict === "block")?.rule;
  if (blocking) return { ...own, block: own.block ?? reasonOf(blocking) };
  const first = limits.find(({ certain }) => certain) ?? limits[0];
  if (!first) return own;

  const asking = limits.filter(({ rule }) => rule?.verdict === "ask");
  const theirs = [...new Set(limits.map(({ tool }) => tool))].map((tool) => {
    const rules = asking.flatMap((limit) => (limit.tool === tool && limit.rule) || []);
    return route(tool, read.call.tenant, rules, []);
  });
  // The first of those that need the most people.
  const [routing = own.routing] = (own.ask ? [...theirs, own.routing] : theirs)
    .filter(({ seats }) => seats.length > 0)
    .sort((one, other) => other.seats.length - one.seats.length);
  const doubt = { code: "resource", tool: first.tool.name, read: read.tool.name } as const;
  const reason = first.certain && first.rule ? reasonOf(first.rule) : doubt;
  return { ...own, routing, ask: own.ask ?? reason };
}
