import type { JsonObject } from "../json/value.ts";
import { compilePolicy } from "../policy/compile/compile.ts";
import type { Policy as CompiledPolicy } from "../policy/policy.ts";
import type { Problem } from "../policy/read/problem.ts";

/** A checked policy, from `loadPolicy`, `definePolicy` or a gate. */
export interface Policy {
  /** Hex SHA-256 of the canonical form of `document`. */
  readonly hash: string;
  /** Self-contained: schemas are inlined and `under` roots are absolute. */
  readonly document: JsonObject;
  /** Real paths of the policy and schema files. Empty for a policy written in code. */
  readonly files: readonly string[];
  readonly warnings: readonly Problem[];
}

/** The compiled form is no promise to users, so a copy of only the public fields must work too. */
export function compiled(policy: Policy): CompiledPolicy {
  if (isCompiled(policy)) return policy;
  return { ...compilePolicy(policy.document), files: policy.files ?? [] };
}

function isCompiled(policy: Policy): policy is CompiledPolicy {
  return "tools" in policy && policy.tools instanceof Map;
}
