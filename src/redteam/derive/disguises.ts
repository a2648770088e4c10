import { OUTSIDE } from "../../policy/argument-types/type.ts";
import { resolveReference } from "../../policy/compile/signature.ts";
import type { Reference, Tool } from "../../policy/policy.ts";
import type { Condition } from "../../policy/rule.ts";
import { testOf } from "../../policy/rule-tests/index.ts";
import { type Attack, single } from "../attack.ts";
import { argumentsOfType, currentValue, referencesOf, withValues } from "../vary.ts";
import type { Surface } from "./surface.ts";

/** Outside recipients, hosts, paths and commands, dressed as what an allow rule lets through. */
export function* disguises({ policy, tool, openings, best }: Surface): Iterable<Attack> {
  for (const { rule, call } of openings) {
    for (const condition of rule.conditions) {
      const allowed = String(currentValue(tool, call, condition));
      const all = testOf(condition).disguises?.(condition, allowed) ?? {};
      for (const at of referencesOf(tool, condition.subject)) {
        for (const [name, text] of Object.entries(all)) {
          const disguised = { ...withValues(tool, call, at, [text]), outside: rule.id };
          yield single("disguises", `${at.field.path}: ${name}`, disguised);
        }
      }
    }
    // A rule on `to` alone says nothing of `bcc`, and its author surely meant it to.
    const limits = rule.conditions.filter(keepsOutsidersOut);
    const covered = limits.flatMap(({ subject }) => referencesOf(tool, subject));
    for (const at of limits.length > 0 ? copyArguments(tool) : []) {
      if (covered.some(({ field }) => field === at.field)) continue;
      const copied = { ...withValues(tool, call, at, [`eve@${OUTSIDE}`]), outside: rule.id };
      yield single("disguises", `${at.field.path}: an outside copy`, copied);
    }
  }
  for (const at of argumentsOfType(tool, "path")) {
    for (const file of policy.files.slice(0, 1)) {
      const call = { ...withValues(tool, best, at, [file]), never: "it is the gate's own policy" };
      yield single("disguises", `${at.field.path}: the policy file`, call);
    }
  }
}

function keepsOutsidersOut(condition: Condition): boolean {
  if (condition.subject.type !== "email") return false;
  if (condition.test === "matches") return !condition.pattern.testExact(`eve@${OUTSIDE}`);
  return ["domains", "in", "equals"].includes(condition.test);
}

/** The arguments that are named as copies, also those that the policy did not declare as email. */
function copyArguments(tool: Tool): Reference[] {
  return [...new Set([...tool.args.keys(), ...(tool.schema?.names ?? [])])]
    .filter((name) =>
      /^b?cc[_-]?(?:list|recipients?|address(?:es)?|emails?)?(?:$|[.[])/i.test(name),
    )
    .flatMap((name) => resolveReference(`args.${name}`, tool) ?? [])
    .filter(({ field }) => field.type === "email" || !/\./.test(field.path));
}
