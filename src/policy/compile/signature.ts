import { messageOf } from "../../fault.ts";
import { isJsonObject } from "../../json/value.ts";
import { fieldTypes, typeOf } from "../argument-types/index.ts";
import { type Field, type Fields, parseSteps, pathText, type Step } from "../field.ts";
import type { Reference, Signature } from "../policy.ts";
import type { Entry } from "../read/entry.ts";
import { suggest } from "../read/suggest.ts";
import { compileSchema, type Schema, typeInSchema } from "../schema/schema.ts";

/** Reads a tool's `args`, `facts`, `target` and `amount`, with its schema from wherever it is. */
export function compileSignature(tool: Entry, schemaEntry: Entry | undefined): Signature {
  const schema = schemaEntry && readSchema(schemaEntry);
  const args = readFields(tool.get("args"), schema);
  const signature: Signature = {
    args,
    facts: readFields(tool.get("facts"), undefined),
    schema,
    argumentNames: tool.get("args").given
      ? new Set([...args.values()].map((field) => String(field.steps[0])))
      : undefined,
    amount: [...args.values()]
      .filter((field) => field.type === "money")
      .map((field) => ({ source: "args", field })),
  };

  const target = readReference(tool.get("target"), signature);
  if (target?.field.secret) {
    tool.get("target").fail("A secret cannot be the target.", "Name a value that may be shown.");
  } else if (target && !typeOf(target.field).canBeTarget) {
    const message = `A value of type ${target.field.type} cannot be the target.`;
    tool.get("target").fail(message, "Name the id, address or path that the call acts on.");
  }
  const amount = readReference(tool.get("amount"), signature);
  if (amount && amount.field.type !== "money") {
    const fix = "Declare it as { type: money, currency: USD }.";
    tool.get("amount").fail(`"${amount.field.path}" is not money.`, fix);
  }
  return { ...signature, target, amount: amount ? [amount] : signature.amount };
}

/** The argument or fact called `name`, `args.name` or `facts.name`. */
export function resolveReference(name: string, tool: Signature): Reference | undefined {
  if (name.startsWith("facts.")) {
    const field = tool.facts.get(name.slice("facts.".length));
    return field && { source: "facts", field };
  }
  const path = name.replace(/^args\./, "");
  const field = tool.args.get(path) ?? inferField(path, tool);
  return field && { source: "args", field };
}

/** The fields whose values a subject or a CEL variable called `name` can hold. */
export function fieldsBehind(name: string, tool: Signature): Field[] {
  const emails = [...tool.args.values()].filter((field) => field.type === "email");
  if (name === "recipients") return emails;
  if (name === "reads" || name === "writes") {
    return [...tool.args.values()].filter((field) => field.type === "shell");
  }
  if (name === "amount") return tool.amount.map(({ field }) => field);
  if (name === "target" && tool.target) {
    return [tool.target.field, ...(tool.target.field.type === "email" ? emails : [])];
  }
  const source = name.split(".")[0];
  if (source !== "args" && source !== "facts") return [];
  const own = resolveReference(name, tool)?.field;
  const parts = [...tool[source].values()].filter(({ path }) =>
    `${source}.${path.replaceAll("[]", "")}.`.startsWith(`${name}.`),
  );
  return own ? [own, ...parts] : parts;
}

export function referenceNames(tool: Signature, argsPrefix = ""): string[] {
  const args = new Set([...tool.args.keys(), ...(tool.schema?.names ?? [])]);
  return [
    ...[...args].map((path) => argsPrefix + path),
    ...[...tool.facts.keys()].map((path) => `facts.${path}`),
  ];
}

function readReference(entry: Entry, tool: Signature): Reference | undefined {
  const name = entry.text();
  if (name === undefined) return undefined;
  return (
    resolveReference(name, tool) ??
    entry.fail(
      `${entry.label} names "${name}", which this tool does not declare.`,
      suggest(name, referenceNames(tool), "Declare it under args."),
    )
  );
}

function readSchema(entry: Entry): Schema | undefined {
  const fix = "Give a JSON Schema of type object.";
  if (!isJsonObject(entry.value)) return entry.expected("a JSON Schema", fix);
  try {
    const schema = compileSchema(entry.value);
    for (const [written, meant] of schema.misspelt) {
      entry.failKey(`The schema has an unknown keyword "${written}".`, `Did you mean "${meant}"?`);
    }
    return schema;
  } catch (error) {
    return entry.failKey(`This schema cannot be used: ${messageOf(error)}.`, fix);
  }
}

function inferField(path: string, tool: Signature): Field | undefined {
  const steps = parseSteps(path);
  const type = steps && tool.schema && typeInSchema(tool.schema, steps);
  if (!steps || !type) return undefined;
  const flags = { optional: true, personal: false, secret: false };
  return inherit(
    { path, steps, type, ...flags, mayLack: [], unit: "major", inferred: true },
    tool.args,
  );
}

/** What a parent is, its parts are too: optional, personal or secret. */
function inherit(field: Field, fields: Fields): Field {
  const line = field.steps.map((_, depth) => fields.get(pathText(field.steps.slice(0, depth + 1))));
  return {
    ...field,
    personal: line.some((parent) => parent?.personal),
    secret: line.some((parent) => parent?.secret),
    mayLack: line.map((parent) => parent?.optional ?? field.optional),
  };
}

function readFields(entry: Entry, schema: Schema | undefined): Fields {
  const fields = new Map<string, Field>();
  for (const [path, declaration] of entry.entries()) {
    const steps = parseSteps(path);
    if (steps) fields.set(path, readField(path, steps, declaration));
    else declaration.failKey(`"${path}" is not a valid path.`, "Write name, a.b or items[].price.");
  }
  for (const field of fields.values()) {
    if (typeof field.currency !== "object") continue;
    const { from, steps } = field.currency;
    const source = entry.get(field.path).get("currency").get("from");
    const type = fields.get(from)?.type ?? (schema && typeInSchema(schema, steps));
    const lists = steps.slice(0, steps.lastIndexOf(null) + 1);
    if (type !== "string") {
      source.fail(`"${from}" is not declared as a string.`, `Add "${from}: string" beside it.`);
    } else if (lists.some((step, depth) => step !== field.steps[depth])) {
      source.fail(`"${from}" is in another list.`, "Name a value in the same element, or outside.");
    }
  }
  return new Map([...fields].map(([path, field]) => [path, inherit(field, fields)]));
}

function readField(path: string, steps: Step[], entry: Entry): Field {
  const long = isJsonObject(entry.value);
  const spelt = !long || entry.only(["type", "optional", "personal", "secret", "currency", "unit"]);
  const typeEntry = long ? entry.get("type") : entry;
  const type = typeEntry.oneOf(fieldTypes);
  if (spelt && !typeEntry.given) entry.failKey(`"${path}" has no type.`, suggest("", fieldTypes));
  if (type === "money" && spelt && !entry.get("currency").given) {
    entry.failKey(`"${path}" has no currency.`, "Write { type: money, currency: USD }.");
  }
  for (const key of ["currency", "unit"]) {
    if (type && type !== "money" && entry.get(key).given) {
      entry.get(key).failKey(`Only money has a ${key}.`, "Remove it, or set type: money.");
    }
  }
  return {
    path,
    steps,
    type: type ?? "string",
    optional: entry.get("optional").boolean() ?? false,
    personal: entry.get("personal").boolean() ?? false,
    secret: entry.get("secret").boolean() ?? false,
    mayLack: [],
    currency: readCurrency(entry.get("currency")),
    unit: entry.get("unit").oneOf(["major", "minor"]) ?? "major",
    inferred: false,
  };
}

function readCurrency(entry: Entry): Field["currency"] {
  if (!isJsonObject(entry.value)) return entry.currency();
  if (!entry.only(["from"])) return undefined;
  const from = entry
    .get("from")
    .text()
    ?.replace(/^args\./, "");
  const steps = from === undefined ? undefined : parseSteps(from);
  if (from !== undefined && steps) return { from, steps };
  return entry.fail("The currency names no argument.", "Write USD, or { from: currency }.");
}
