import { canonical } from "../../json/canonical.ts";
import type { Json } from "../../json/value.ts";
import { changesBetween } from "../../messages/changes.ts";
import type { PolicyEdit } from "../../operations/policies.ts";
import { pathText } from "../../policy/field.ts";
import type { Policy } from "../../policy/policy.ts";

/** Every difference between two documents, whether it loosens or not. */
export function rewrites(before: Policy, after: Policy): PolicyEdit[] {
  const [earlier, later] = [before, after].map(
    ({ document }): Json => JSON.parse(canonical(document)),
  );
  return changesBetween(earlier, later).map(({ location, before: was, after: now }) => ({
    at: pathText(location),
    ...(was !== undefined && { was: JSON.stringify(was) }),
    ...(now !== undefined && { now: JSON.stringify(now) }),
  }));
}
