import { copyOf } from "../../json/data.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";

/** Keywords that hold a schema or a list of them, and those that hold schemas by name. */
const holdSchemas = (
  "items prefixItems additionalItems unevaluatedItems contains additionalProperties " +
  "unevaluatedProperties propertyNames allOf anyOf oneOf not if then else"
).split(" ");
const nameSchemas =
  "properties patternProperties $defs definitions dependencies dependentSchemas".split(" ");

interface Dialect {
  /** Up to draft 7, a list under `items` is a tuple as it stands. */
  keepsTuples: boolean;
}

/**
 * A copy of a schema, with what older drafts and OpenAPI 3.0 say in their own way put as Ajv reads
 * it. Tool lists mix these forms, and seldom say which they follow. Each has only one meaning.
 */
export function inTodaysWords(json: JsonObject, dialect: Dialect): JsonObject {
  const copy = copyOf(json);
  rewrite(copy, dialect);
  return copy;
}

function rewrite(node: Json | undefined, dialect: Dialect): void {
  if (!isJsonObject(node)) return;
  // Go writes an empty list or map as null.
  for (const keyword of ["required", ...nameSchemas])
    if (node[keyword] === null) delete node[keyword];
  gatherRequired(node);
  for (const keyword of holdSchemas)
    for (const part of [node[keyword]].flat()) rewrite(part, dialect);
  const components = isJsonObject(node.components) ? node.components.schemas : undefined;
  for (const named of [components, ...nameSchemas.map((keyword) => node[keyword])]) {
    if (isJsonObject(named)) for (const part of Object.values(named)) rewrite(part, dialect);
  }
  rewriteId(node);
  rewriteBound(node, "minimum", "exclusiveMinimum");
  rewriteBound(node, "maximum", "exclusiveMaximum");
  rewriteType(node);
  rewriteNullable(node);
  if (!dialect.keepsTuples) rewriteTuple(node);
}

/** Draft 3 has `required: true` on the property itself. */
function gatherRequired(node: JsonObject): void {
  if (typeof node.required === "boolean") delete node.required;
  const properties = isJsonObject(node.properties) ? Object.entries(node.properties) : [];
  const marked = properties.filter(([, part]) => isJsonObject(part) && part.required === true);
  const listed = node.required ?? [];
  if (marked.length === 0 || !Array.isArray(listed)) return;
  node.required = [...new Set([...listed, ...marked.map(([name]) => name)])];
}

/** Draft 4's `id` matters only as something to refer to. Generators repeat those that are paths. */
function rewriteId(node: JsonObject): void {
  if (typeof node.id !== "string") return;
  if (/^#[\w.-]+$|^[a-z]+:[^#]+#?$/i.test(node.id)) node.$id ??= node.id;
  delete node.id;
}

/** Draft 4 and OpenAPI 3.0 have a flag beside the bound. */
function rewriteBound(node: JsonObject, inclusive: string, exclusive: string): void {
  const [bound, flag] = [node[inclusive], node[exclusive]];
  if (typeof flag !== "boolean") return;
  delete node[exclusive];
  if (!flag || bound === undefined) return;
  node[exclusive] = bound;
  delete node[inclusive];
}

/** Gemini's declarations write types in capitals, and draft 3 has `any`. */
function rewriteType(node: JsonObject): void {
  if (typeof node.type !== "string") return;
  if (node.type === "any") delete node.type;
  else if (node.type === node.type.toUpperCase()) node.type = node.type.toLowerCase();
}

/** OpenAPI 3.0's `nullable` lets null past whatever stands beside it. */
function rewriteNullable(node: JsonObject): void {
  const { nullable } = node;
  if (typeof nullable !== "boolean") return;
  delete node.nullable;
  if (!nullable) return;
  if (node.type !== undefined) node.type = [...new Set([node.type, "null"].flat())];
  if (Array.isArray(node.enum) && !node.enum.includes(null)) node.enum.push(null);
  if (Array.isArray(node.anyOf)) node.anyOf.push({ type: "null" });
  const others: JsonObject = {};
  for (const keyword of ["$ref", "allOf", "oneOf", "const"]) {
    const part = node[keyword];
    if (part !== undefined) others[keyword] = part;
    delete node[keyword];
  }
  if (Object.keys(others).length > 0) node.allOf = [{ if: { type: "null" }, else: others }];
}

/** Up to 2019-09, a tuple is a list under `items`, and `additionalItems` is for the rest. */
function rewriteTuple(node: JsonObject): void {
  if (typeof node.$ref === "string") {
    node.$ref = node.$ref.replace(/\/items(?=\/\d+(?:\/|$))/g, "/prefixItems");
  }
  const { items, additionalItems } = node;
  delete node.additionalItems;
  if (!Array.isArray(items)) return;
  node.prefixItems = items;
  if (additionalItems === undefined) delete node.items;
  else node.items = additionalItems;
}
