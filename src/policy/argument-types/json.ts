import { isJsonObject, type Json } from "../../json/value.ts";
import type { Scalar } from "../rule.ts";
import { type ArgumentType, asWritten, canary } from "./type.ts";

// The types that JSON has itself.

function isScalar(value: Json): value is Scalar {
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

const readScalar: ArgumentType["read"] = (value, { field }) =>
  typeof value === field.type && isScalar(value) ? [{ kind: "scalar", value }] : undefined;

export const string: ArgumentType = {
  json: "string",
  compares: ["identity", "text"],
  canBeTarget: true,
  plain: true,
  boundBy: "in",
  read: readScalar,
  operand: asWritten,
  sample: canary,
};

export const number: ArgumentType = {
  json: "number",
  compares: ["identity", "order"],
  canBeTarget: true,
  plain: true,
  boundBy: "range",
  read: readScalar,
  operand: (entry) => entry.number(),
  sample: (n) => n + 1,
};

export const boolean: ArgumentType = {
  json: "boolean",
  compares: ["identity"],
  canBeTarget: false,
  plain: true,
  boundBy: "in",
  read: readScalar,
  operand: (entry) => entry.boolean(),
  sample: () => true,
};

export const list: ArgumentType = {
  json: "list",
  compares: ["identity", "order", "text"],
  canBeTarget: true,
  plain: true,
  boundBy: "maxCount",
  read(value, { field }) {
    const items = field.inferred && isScalar(value) ? [value] : value;
    if (!Array.isArray(items) || !(field.inferred || items.every(isScalar))) return undefined;
    return items.map((item) =>
      isScalar(item) ? { kind: "scalar", value: item } : { kind: "object" },
    );
  },
  operand: (entry) =>
    typeof entry.value === "object"
      ? entry.expected("one value", "Use in for several.")
      : entry.value,
  sample: canary,
  schema: () => ({ type: "array", items: { type: ["string", "number"] } }),
};

/** For a value that comes in several types, and is declared to accept or to mask it. */
export const any: ArgumentType = {
  json: "any",
  compares: [],
  canBeTarget: false,
  plain: true,
  boundBy: undefined,
  read: () => [{ kind: "object" }],
  operand: asWritten,
  sample: canary,
  schema: () => ({}),
};

export const object: ArgumentType = {
  json: "object",
  compares: [],
  canBeTarget: false,
  plain: true,
  boundBy: undefined,
  read: (value) => (isJsonObject(value) ? [{ kind: "object" }] : undefined),
  operand: asWritten,
  sample: canary,
};
