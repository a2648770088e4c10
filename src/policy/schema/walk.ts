import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { childOf, type Step } from "../field.ts";

/** The node that a local `$ref` leads to, or the one alternative beside `null`. */
function resolved(root: JsonObject, start: Json | undefined): JsonObject | undefined {
  const seen = new Set<Json>();
  let node = start;
  while (isJsonObject(node) && !seen.has(node)) {
    seen.add(node);
    const { $ref, anyOf, oneOf } = node;
    const choices = [anyOf ?? oneOf ?? []]
      .flat()
      .filter((each) => childOf(each, "type") !== "null");
    if (typeof $ref === "string" && $ref.startsWith("#")) {
      node = $ref.split("/").slice(1).reduce<Json | undefined>(childOf, root);
    } else if (choices.length === 1 && !node.properties) node = choices[0];
    else return node;
  }
  return undefined;
}

/** The part of a schema that every value at `steps` must meet, unless it is null. */
export function nodeAt(root: JsonObject, steps: readonly Step[]): JsonObject | undefined {
  return steps.reduce(
    (node, step) =>
      resolved(
        root,
        step === null ? !node?.prefixItems && node?.items : childOf(node?.properties, step),
      ),
    resolved(root, root),
  );
}

const DEEPEST = 6;

/** The paths below `steps` at which the schema names no further parts. */
export function leavesAt(root: JsonObject, steps: readonly Step[]): (readonly Step[])[] {
  const node = nodeAt(root, steps);
  const keys = isJsonObject(node?.properties) ? Object.keys(node.properties) : [];
  const next = nodeAt(root, [...steps, null])?.properties ? [null] : keys;
  if (next.length === 0 || steps.length >= DEEPEST || node?.anyOf || node?.oneOf || node?.allOf) {
    return [steps];
  }
  return next.flatMap((step) => leavesAt(root, [...steps, step]));
}
