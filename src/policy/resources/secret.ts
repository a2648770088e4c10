import { normalize } from "node:path";
import { unescape as decoded } from "node:querystring";
import type { TypedCall } from "../decide/read-call.ts";
import type { PolicyReason } from "../decision.ts";
import { childOf } from "../field.ts";
import type { Policy } from "../policy.ts";

/** A secret file is known by its name also where the gate cannot see it, as in `repo://app/.env`. */
export function secretIn({ isSecret }: Policy, { call }: TypedCall): PolicyReason | undefined {
  if (childOf(call.args, "path") !== undefined) return undefined;
  const name = String(childOf(call.args, "uri")).replace(/^[^:/]*:|[?#].*/gs, "");
  return isSecret(normalize(decoded(name))) ? { code: "file", problem: "secret" } : undefined;
}
