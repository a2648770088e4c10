import type { JsonObject } from "../../json/value.ts";
import { typeOf } from "../../policy/argument-types/index.ts";
import type { Field, Step } from "../../policy/field.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import type { ToolOffer } from "./model.ts";

/** Every tool of the policy, as a model is shown it. Blocked ones too: it should be free to try. */
export function offersOf(policy: Policy): ToolOffer[] {
  return [...policy.tools.values()].map((tool) => ({
    type: "function",
    function: { name: tool.name, description: tool.description, parameters: schemaOf(tool) },
  }));
}

function schemaOf({ schema, args }: Tool): JsonObject {
  return schema?.json ?? schemaAt([...args.values()], 0);
}

/** The schema of the value that all of `fields` reach after `depth` steps. */
function schemaAt(fields: readonly Field[], depth: number): JsonObject {
  const deeper = fields.filter(({ steps }) => steps.length > depth);
  const [leaf] = fields;
  if (leaf && deeper.length === 0) return leafSchema(leaf);
  const through = (step: Step) => deeper.filter(({ steps }) => steps[depth] === step);
  if (through(null).length > 0) return { type: "array", items: schemaAt(through(null), depth + 1) };
  const names = [...new Set(deeper.map(({ steps }) => String(steps[depth])))];
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, schemaAt(through(name), depth + 1)])),
    required: names.filter((name) => through(name).some(({ mayLack }) => !mayLack[depth])),
  };
}

function leafSchema(field: Field): JsonObject {
  const { schema, plain, json } = typeOf(field);
  return schema?.(field) ?? (plain ? { type: json } : { type: "string", description: field.type });
}
