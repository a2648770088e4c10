import { isJsonObject, type Json, type JsonObject } from "../json/value.ts";
import { childOf } from "../policy/field.ts";

/**
 * The arguments with the schema's defaults filled in, so that a rule tests the value that the tool
 * will use. What is unchanged keeps its identity. A null default says only that there is no value.
 */
export function withDefaults(args: Json, root: unknown): Json {
  if (!isJsonObject(root)) return args;

  const fill = (value: Json, schema: Json | undefined, filling: Json[]): Json => {
    if (typeof value !== "object" || value === null) return value;
    let filled: Json = value;
    for (const part of partsOf(schema, root, value)) {
      if (Array.isArray(filled)) {
        const tuple = [part.prefixItems, part.items].find(Array.isArray) ?? [];
        const before: Json[] = filled;
        const items = before.map((item, at) => fill(item, tuple[at] ?? part.items, filling));
        if (items.some((item, at) => item !== before[at])) filled = items;
      } else if (isJsonObject(filled)) {
        filled = fillMembers(filled, part, filling);
      }
    }
    return filled;
  };

  const fillMembers = (value: JsonObject, schema: JsonObject, filling: Json[]): JsonObject => {
    const properties = isJsonObject(schema.properties) ? schema.properties : {};
    const changes: [string, Json][] = [];
    for (const [name, given] of Object.entries(value)) {
      const filled = fill(given, childOf(properties, name) ?? schema.additionalProperties, filling);
      if (filled !== given) changes.push([name, filled]);
    }
    for (const [name, property] of Object.entries(properties)) {
      const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
      // A schema that contains itself would otherwise be filled for ever.
      if (Object.hasOwn(value, name) || isRequired || filling.includes(property)) continue;
      const preset = partsOf(property, root).find((part) => "default" in part)?.default ?? null;
      if (preset !== null) changes.push([name, fill(preset, property, [...filling, property])]);
    }
    return changes.length > 0 ? { ...value, ...Object.fromEntries(changes) } : value;
  };

  return fill(args, root, []);
}

/** The schemas that certainly apply to a value: through `$ref`, `allOf` and a choice that is clear. */
function partsOf(schema: Json | undefined, root: JsonObject, value?: Json): JsonObject[] {
  const parts = new Set(isJsonObject(schema) ? [schema] : []);
  for (const part of parts) {
    const choices = [part.anyOf, part.oneOf].filter(Array.isArray).flatMap((branches) => {
      const open = branches.filter((branch) => mayFit(value, referred(branch, root) ?? branch));
      return open.length === 1 ? open : [];
    });
    const all = Array.isArray(part.allOf) ? part.allOf : [];
    for (const next of [referred(part, root), ...all, ...choices]) {
      if (isJsonObject(next)) parts.add(next);
    }
  }
  return [...parts];
}

function referred(schema: Json, root: JsonObject): Json | undefined {
  const pointer = childOf(schema, "$ref");
  if (typeof pointer !== "string" || !/^#(\/|$)/.test(pointer)) return undefined;
  const steps = pointer.split("/").slice(1);
  return steps.reduce<Json | undefined>(
    (at, step) => childOf(at, step.replaceAll("~1", "/").replaceAll("~0", "~")),
    root,
  );
}

/** Tells a union's branches apart by their type, required members and tags. */
function mayFit(value: Json | undefined, branch: Json): boolean {
  if (value === undefined || !isJsonObject(branch)) return false;
  const type = Array.isArray(value) ? "array" : "object";
  if (![branch.type ?? type].flat().includes(type)) return false;
  if (!isJsonObject(value)) return true;
  const required = Array.isArray(branch.required) ? branch.required : [];
  if (required.some((name) => !Object.hasOwn(value, String(name)))) return false;
  return Object.entries(value).every(([name, given]) => {
    const property = childOf(branch.properties, name);
    const tags = childOf(property, "enum") ?? [childOf(property, "const") ?? given];
    return typeof given === "object" || !Array.isArray(tags) || tags.includes(given);
  });
}

/** A reviewer's edit may leave out a value that the tool would then choose for itself. */
export const LEFT_TO_DEFAULT =
  "The approved arguments leave out a value that the tool would fill in. Send the call again with every value given.";
