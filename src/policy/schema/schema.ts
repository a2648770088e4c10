import { Ajv, type ErrorObject, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { FieldType } from "../argument-types/index.ts";
import { childOf, pathText, type Step } from "../field.ts";
import { nearest } from "../read/suggest.ts";
import { LONGEST_CHECK_MS, sizeOf, withinTime } from "../time-limit.ts";
import { inTodaysWords } from "./dialects.ts";
import { exactMultipleOf, linearUniqueItems, patternEngine } from "./keywords.ts";

/** What is wrong with an argument. It never holds the value. */
export interface Invalid {
  argument: string;
  problem: string;
  expected?: string;
}

export interface Schema {
  json: JsonObject;
  /** The top-level arguments that it names. */
  names: ReadonlySet<string>;
  /** Unknown keywords that are close to a real one, each with that one. */
  misspelt: ReadonlyMap<string, string>;
  check(args: JsonObject): Invalid | undefined;
}

const options: Options = {
  strict: false,
  strictSchema: "log",
  strictNumbers: true,
  // Each keyword checks its own value as it compiles, without the cost of the meta-schema.
  meta: false,
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  // Copies of what a reference names can multiply.
  inlineRefs: false,
};

const annotations = ["title", "description", "default", "examples", "example", "format"];

/** Below this product of a schema's size and its input's, a check is certain to be quick. */
const QUICK_WORK = 100_000;
const LONGEST_COMPILE_MS = 400;

const tooSlow: Invalid = { argument: "", problem: "too_slow" };

function build(json: JsonObject) {
  const unknown: string[] = [];
  const note = (message: unknown) => {
    const keyword = /unknown keyword: "(.*)"/.exec(String(message))?.[1];
    if (keyword !== undefined) unknown.push(keyword);
  };
  const isDraft = /draft-0/.test(String(json.$schema));
  const patterns = patternEngine();
  const ajv = new (isDraft ? Ajv : Ajv2020)({
    ...options,
    code: { regExp: patterns.regExp, optimize: false },
    logger: { log: note, warn: note, error: note },
  });
  ajv.removeKeyword("multipleOf").addKeyword(exactMultipleOf);
  ajv.removeKeyword("uniqueItems").addKeyword(linearUniqueItems);
  const validate = ajv.compile(withProtoChecked(inTodaysWords(json, { keepsTuples: isDraft })));
  if ("$async" in validate) throw new Error("$async is not supported");
  return { ajv, validate, unknown, patterns };
}

/** Throws if `json` is not a usable JSON Schema. */
export function compileSchema(json: JsonObject): Schema {
  const { ajv, validate, unknown, patterns } = build(json);
  // With backtracking or references, a few characters can take for ever.
  const isExplosive = patterns.backtracks() || /"\$\w*[rR]ef":/.test(JSON.stringify(json));
  const quickSize = isExplosive ? 0 : QUICK_WORK / (sizeOf(json) + patterns.size());
  // A command may be decided several times before it commits.
  const givenUp = new WeakSet<JsonObject>();

  function check(args: JsonObject): Invalid | undefined {
    const run = () => (validate(args) ? undefined : invalidOf(validate.errors ?? []));
    if (sizeOf(args, quickSize) < quickSize) return run();
    if (givenUp.has(args)) return tooSlow;
    const finished = withinTime(LONGEST_CHECK_MS, run, patterns.reset);
    if (finished) return finished.value;
    givenUp.add(args);
    return tooSlow;
  }

  const keywords = [...annotations, ...Object.keys(ajv.RULES.keywords)];
  const misspelt = new Map<string, string>();
  for (const keyword of unknown) {
    const meant = nearest(keyword, keywords);
    if (meant !== undefined && !annotations.includes(meant)) misspelt.set(keyword, meant);
  }
  return {
    json,
    names: new Set(propertyNames(json, json)),
    misspelt,
    check,
  };
}

/** Ajv skips a property called `__proto__`, but not a pattern that matches it. */
function withProtoChecked(json: JsonObject): JsonObject {
  const proto = childOf(json.properties, "__proto__");
  if (proto === undefined) return json;
  const patterns = isJsonObject(json.patternProperties) ? json.patternProperties : {};
  return { ...json, patternProperties: { ...patterns, "^__proto__$": proto } };
}

const MOST_HOST_SCHEMAS = 500;
const MOST_HOST_CHARACTERS = 16_000_000;

const hostSchemas = new Map<string, Schema | undefined>();
let hostCharacters = 0;

/** The same for a schema that arrives with each call, kept by its text. */
export function compileHostSchema(json: JsonObject): Schema {
  const text = JSON.stringify(json);
  if (!hostSchemas.has(text)) {
    if (hostSchemas.size >= MOST_HOST_SCHEMAS || hostCharacters >= MOST_HOST_CHARACTERS) {
      hostSchemas.clear();
      hostCharacters = 0;
    }
    const compiled = withinTime(LONGEST_COMPILE_MS, () => compileSchema(JSON.parse(text)));
    hostSchemas.set(text, compiled?.value);
    hostCharacters += text.length;
  }
  const schema = hostSchemas.get(text);
  if (schema) return schema;
  throw new Error(
    `the tool's schema takes more than ${LONGEST_COMPILE_MS} ms to compile; put it in the policy`,
  );
}

function invalidOf([error]: ErrorObject[]): Invalid {
  const location = (error?.instancePath.split("/").slice(1) ?? []).map((step) =>
    /^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~"),
  );
  const argument = pathText(location);
  switch (error?.keyword) {
    case "required":
      return {
        argument: pathText([...location, error.params.missingProperty]),
        problem: "missing",
      };
    case "additionalProperties":
      return {
        argument: pathText([...location, error.params.additionalProperty]),
        problem: "unknown",
      };
    case "type":
      return { argument, problem: "wrong_type", expected: String(error.params.type) };
    case "enum": {
      const expected = JSON.stringify(error.params.allowedValues).slice(1, -1);
      return { argument, problem: "not_listed", expected };
    }
    default:
      return { argument, problem: "schema", expected: error?.message ?? "" };
  }
}

/** A schema with every alternative and local reference that it leads to. */
function branches(root: JsonObject, node: Json | undefined, seen = new Set<JsonObject>()) {
  if (isJsonObject(node) && !seen.has(node)) {
    seen.add(node);
    if (typeof node.$ref === "string" && node.$ref.startsWith("#")) {
      const steps = node.$ref.split("/").slice(1);
      branches(root, steps.reduce<Json | undefined>(childOf, root), seen);
    }
    for (const list of [node.allOf, node.anyOf, node.oneOf]) {
      if (Array.isArray(list)) for (const branch of list) branches(root, branch, seen);
    }
  }
  return seen;
}

function propertyNames(root: JsonObject, node: Json): string[] {
  return [...branches(root, node)].flatMap(({ properties }) =>
    isJsonObject(properties) ? Object.keys(properties) : [],
  );
}

/** The type that a schema gives the value at `steps`. Undefined if it does not name that value. */
export function typeInSchema({ json }: Schema, steps: readonly Step[]): FieldType | undefined {
  let nodes = [...branches(json, json)];
  for (const step of steps) {
    const children = nodes.map((node) =>
      step === null ? node.items : childOf(node.properties, step),
    );
    if (children.every((child) => child === undefined)) return undefined;
    nodes = children.flatMap((child) => [...branches(json, child)]);
  }
  const types = new Set(nodes.flatMap((node) => node.type ?? []));
  types.delete("null");
  if (types.delete("integer")) types.add("number");
  const [only] = types.size === 1 ? types : [];
  // A list takes scalars of any type, so it also stands for a mixed or unstated one.
  return only === "string" || only === "number" || only === "boolean" || only === "object"
    ? only
    : "list";
}
