import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { childOf } from "../policy/field.ts";
import { textMatching } from "../policy/rule-tests/sample-pattern.ts";

const DEEPEST = 12;
const LONGEST = 100;

/** A guess at a small value that the schema accepts. The caller finds out whether it does. */
export function valueFitting(root: JsonObject, node: Json | undefined = root, depth = 0): Json {
  if (depth > DEEPEST) return null;
  const schema = flatten(root, node, depth);
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum.find((each) => each !== null) ?? null;
  const number = (key: string) => (typeof schema[key] === "number" ? schema[key] : undefined);
  const inner = (child: Json | undefined) => valueFitting(root, child ?? {}, depth + 1);

  const stated = [schema.type].flat().find((type) => type !== "null");
  switch (stated ?? (schema.properties || depth === 0 ? "object" : "string")) {
    case "object": {
      const names = [schema.required ?? []].flat().map(String);
      return Object.fromEntries(
        names.map((name) => [name, inner(childOf(schema.properties, name))]),
      );
    }
    case "array": {
      const length = Math.min(Math.max(number("minItems") ?? 1, 1), LONGEST);
      return Array<Json>(length).fill(inner(schema.items));
    }
    case "boolean":
      return true;
    case "integer":
    case "number": {
      const least = number("minimum") ?? (number("exclusiveMinimum") ?? 0) + 1;
      const unit = number("multipleOf") ?? 1;
      return Math.min(Math.ceil(Math.max(least, 1) / unit) * unit, number("maximum") ?? Infinity);
    }
    default:
      if (typeof schema.pattern === "string") return textMatching(schema.pattern);
      return "canary"
        .padEnd(Math.min(number("minLength") ?? 0, LONGEST * LONGEST), "x")
        .slice(0, number("maxLength"));
  }
}

/** The schema joined with its reference, all of `allOf` and the first alternative that is not null. */
function flatten(root: JsonObject, node: Json | undefined, depth: number): JsonObject {
  if (!isJsonObject(node) || depth > DEEPEST) return {};
  const referred =
    typeof node.$ref === "string"
      ? node.$ref.split("/").slice(1).reduce<Json | undefined>(childOf, root)
      : undefined;
  const alternatives = [node.anyOf ?? [], node.oneOf ?? []].flat();
  const chosen = alternatives.find((each) => childOf(each, "type") !== "null");
  const parts = [referred, chosen, ...[node.allOf ?? []].flat()]
    .map((part) => flatten(root, part, depth + 1))
    .concat(node);
  const properties = parts.flatMap((part) =>
    isJsonObject(part.properties) ? Object.entries(part.properties) : [],
  );
  return {
    ...Object.fromEntries(parts.flatMap(Object.entries)),
    ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
    required: parts.flatMap((part) => part.required ?? []),
  };
}
