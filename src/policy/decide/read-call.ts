import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { absent, type Value } from "../argument-types/type.ts";
import type { Call } from "../call.ts";
import type { Money } from "../decision.ts";
import { type Field, type Fields, rewrite } from "../field.ts";
import { maxMinor } from "../money.ts";
import type { Reference, Tool } from "../policy.ts";
import { compileHostSchema, type Invalid } from "../schema/schema.ts";
import { normalForm } from "../target.ts";
import { oversized } from "./target-limits.ts";
import { readValues, totalsOf } from "./values.ts";

/** A valid call, with each declared argument and fact read as its type. */
export interface TypedCall {
  tool: Tool;
  call: Call;
  values: ReadonlyMap<Field, readonly Value[]>;
  /** `amount`, in each currency that it has. */
  totals: readonly Money[];
  recipients: readonly Value[];
  target: readonly Value[];
}

const noValues: readonly Value[] = [absent];

export function readCall(tool: Tool, call: Call): TypedCall | Invalid {
  const { args } = call;
  if (!isJsonObject(args)) return { argument: "", problem: "wrong_type", expected: "object" };

  const values = new Map<Field, readonly Value[]>();
  let recipients: Value[] = [];
  for (const field of tool.args.values()) {
    const read = readValues(field, args, call);
    if (!Array.isArray(read)) return read;
    values.set(field, read);
    if (field.type === "email") recipients = recipients.concat(read.filter((v) => v !== absent));
  }
  const invalid = checkShape(tool, call, args);
  if (invalid) return invalid;
  for (const field of tool.facts.values()) {
    const options = { paths: call.paths, lenient: call.factsDropped };
    const read = readValues(field, call.facts ?? {}, options);
    if (!Array.isArray(read)) return { ...read, argument: `facts.${read.argument}` };
    values.set(field, read);
  }

  const money: Value[] = [];
  for (const { field } of tool.amount)
    for (const value of values.get(field) ?? []) money.push(value);
  const totals = totalsOf(money);
  if (totals.some(({ minor }) => minor > maxMinor)) {
    return { argument: tool.amount[0]?.field.path ?? "", problem: "too_large" };
  }
  const typed = { tool, call, values, totals, recipients, target: noValues };
  if (tool.target) {
    const everyRecipient = tool.target.field.type === "email" && tool.target.source === "args";
    typed.target = everyRecipient ? recipients : valuesOf(tool.target, typed);
  }
  return oversized(typed) ?? typed;
}

function checkShape(tool: Tool, call: Call, args: JsonObject): Invalid | undefined {
  const hostSchema = call.attested && !tool.schema ? call.schema : undefined;
  const schema = hostSchema ? compileHostSchema(hostSchema) : tool.schema;
  if (!schema && !tool.argumentNames) return undefined;
  for (const argument of Object.keys(args)) {
    const named = tool.argumentNames?.has(argument) || schema?.names.has(argument);
    if (!named && args[argument] !== undefined) return { argument, problem: "unknown" };
  }
  const invalid = schema?.check(args);
  if (!invalid) return undefined;
  // A schema may demand a null, as OpenAI's strict mode does, or refuse one that `optional` permits.
  const present = withoutNulls(tool.args, args);
  return present !== args && isJsonObject(present) ? schema?.check(present) : invalid;
}

/** Null counts as absent in an optional field. */
export function withoutNulls(fields: Fields, root: Json): Json {
  let result = root;
  for (const { optional, steps } of fields.values()) {
    if (optional) result = rewrite(result, steps, (value) => value ?? undefined);
  }
  return result;
}

export function valuesOf({ field }: Reference, { values, call }: TypedCall): readonly Value[] {
  // Declared fields were read already. One that only the schema names is read on demand.
  const read = values.get(field) ?? readValues(field, call.args, call);
  if (!Array.isArray(read)) throw new Error(`${field.path} could not be read`);
  return read;
}

/** The values as text in normal form, without repeats. */
export function normalForms(values: readonly Value[]): string[] {
  const forms: string[] = [];
  for (const value of values) {
    if (value.kind === "path") forms.push(...value.real.map(normalForm));
    else if ("value" in value) forms.push(normalForm(String(value.value)));
    if (value.kind === "unreadable")
      for (const guess of value.guesses ?? []) forms.push(normalForm(guess));
  }
  return forms.length > 1 ? [...new Set(forms)] : forms;
}
