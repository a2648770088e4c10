import { isJsonObject, type Json } from "../../json/value.ts";
import { soundsSecret } from "../../policy/compile/warnings.ts";
import { childOf } from "../../policy/field.ts";
import { type Schema, typeInSchema } from "../../policy/schema/schema.ts";
import { wordsOf } from "./class.ts";

/** An argument whose meaning goes beyond what its schema says. */
export interface DraftArgument {
  /** Its name, with `[]` if the type is that of each element. */
  path: string;
  type: "money" | "email" | "url" | "path" | "shell" | "sql" | "list" | "string";
  optional: boolean;
  secret?: boolean;
  /** For money: the argument that holds its currency. */
  currencyFrom?: string | undefined;
  minorUnits?: boolean;
}

interface Argument {
  name: string;
  words: string[];
  /** `texts` is a list of strings. */
  shape: "text" | "texts" | "number" | "other";
  optional: boolean;
  format: Json | undefined;
  description: string;
}

const addressees = /^(?:to|recipients?|participants|attendees|sender)$/i;
/** Beside one of these, a path lies in another system and names no file on this machine. */
const remotes =
  /^(?:owner|repo|repository|bucket(?:_?name)?|(?:project|drive|site|repo|repository)_?id|pod|container(?:_?id)?)$/i;
/** The type reads PostgreSQL, and would call the ordinary statements of these unreadable. */
const otherDialects =
  /\b(?:my ?sql|maria ?db|sqlite|ms ?sql|sql server|t sql|oracle|big ?query|snowflake|click ?house|duck ?db|spark|databricks|sql like)\b/;
const subjects = /^(?:id|customer|recipient|account|table|service|channel|repo|repository)$/;

/**
 * Suggests types, and the argument that calls act on. A type is suggested only where the schema's
 * own type fits it, so a call that the schema accepts stays valid, apart from an impossible amount.
 */
export function suggestArguments(
  toolName: string,
  schema: Schema,
  toolDescription = "",
): { args: DraftArgument[]; target: string | undefined } {
  // Any other name could not be written as a path.
  const all = [...schema.names].filter((name) => /^[\w-]+$/.test(name)).map(describeIn(schema));
  const currency = all.find((each) => /^currency(?:_?code)?$/i.test(each.name) && !each.optional);
  const currencyFrom = currency?.shape === "text" ? currency.name : undefined;
  const isRemote = all.some(({ name }) => remotes.test(name));
  const args = all
    .flatMap(
      (argument) =>
        sqlIn(argument, `${toolName} ${toolDescription}`) ??
        typeOf(argument, toolName, currencyFrom) ??
        [],
    )
    .filter(({ type }) => type !== "path" || !isRemote);

  const required = all.filter(({ optional, name }) => !optional && !soundsSecret(name));
  const hasType = (type: string) => (argument: Argument) =>
    args.some((each) => each.path === argument.name && each.type === type);
  const target =
    required.find((each) => hasType("email")(each) && /^(?:to|recipients?)$/i.test(each.name)) ??
    required.find(hasType("path")) ??
    required.find((each) => each.shape !== "other" && subjects.test(each.words.at(-1) ?? ""));
  return { args, target: target?.name };
}

export function isOptional(schema: Schema, name: string): boolean {
  return describeIn(schema)(name).optional;
}

function describeIn(schema: Schema): (name: string) => Argument {
  const { properties, required } = schema.json;
  return (name) => {
    const node = childOf(properties, name);
    const alternatives = [node, childOf(node, "anyOf"), childOf(node, "oneOf")].flat();
    const types = alternatives.flatMap((each) => childOf(each, "type") ?? []);
    const nullable = types.includes("null") || types.length === 0;
    const description = childOf(node, "description");
    return {
      name,
      words: wordsOf(name),
      shape: shapeOf(schema, name, types),
      optional: nullable || !(Array.isArray(required) && required.includes(name)),
      format: isJsonObject(node) ? (node.format ?? childOf(node.items, "format")) : undefined,
      description: typeof description === "string" ? description : "",
    };
  };
}

function shapeOf(schema: Schema, name: string, types: Json[]): Argument["shape"] {
  const type = typeInSchema(schema, [name]);
  if (type === "string") return "text";
  if (type === "number") return "number";
  const onlyLists = types.every((each) => each === "array" || each === "null");
  return onlyLists && typeInSchema(schema, [name, null]) === "string" ? "texts" : "other";
}

function sqlIn(
  { name, words, shape, optional, description }: Argument,
  aboutTool: string,
): DraftArgument | undefined {
  const about = wordsOf(`${aboutTool} ${description}`).join(" ");
  const isSql =
    /^(?:\w+ )*sql(?: (?:query|queries|statements?|text|string|command))?$/.test(words.join(" ")) ||
    (/^(?:query|queries|statements?)$/.test(name) &&
      /\b(?:sql|(?:run|execute|query) postgres(?:ql)?|postgres(?:ql)? query)\b/.test(about) &&
      !/\b(?:natural|plain|english|search|keywords?|question)\b/.test(about));
  if (!isSql || (shape !== "text" && shape !== "texts") || otherDialects.test(about))
    return undefined;
  return { path: shape === "texts" ? `${name}[]` : name, type: "sql", optional };
}

function typeOf(
  { name, words, shape, optional, format, description }: Argument,
  toolName: string,
  currencyFrom: string | undefined,
): DraftArgument | undefined {
  const last = words.at(-1) ?? "";
  if (shape === "number" && (words.includes("amount") || /^(?:price|cents)$/.test(last))) {
    const minorUnits = /\b(?:cents|minor|smallest)\b/i.test(`${words.join(" ")} ${description}`);
    return { path: name, type: "money", optional, currencyFrom, minorUnits };
  }
  if (shape !== "text" && shape !== "texts") return undefined;

  const path = shape === "texts" ? `${name}[]` : name;
  if (soundsSecret(name)) return { path, type: "string", optional, secret: true };
  const about = wordsOf(`${toolName} ${description}`).join(" ");
  const isAddressee = addressees.test(name) && /\b[eg]?mails?\b/.test(about);
  if (format === "email" || isAddressee || /^(?:emails?|cc|bcc)$/.test(last)) {
    return { path: name, type: "email", optional };
  }
  if (format === "uri" || /^(?:urls?|webhook)$/.test(last)) return { path, type: "url", optional };
  if (/^(?:(?:file)?paths?|directory|dir|cwd)$/.test(last)) return { path, type: "path", optional };
  if (/^(?:source|destination)$/.test(last) && /\b(?:path|file)/.test(about)) {
    return { path, type: "path", optional };
  }
  return /^(?:commands?|cmd)$/.test(last) ? { path, type: "shell", optional } : undefined;
}
