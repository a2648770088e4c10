import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { builtInClasses } from "../compile/classes.ts";
import { soundsSecret } from "../compile/warnings.ts";
import { type Field, type Fields, hiddenOf, pathText, type Step } from "../field.ts";
import type { Policy, Tool } from "../policy.ts";
import { toolNamed } from "../resources/tool.ts";
import { observes } from "./scope.ts";

/** Each field costs a pass over the arguments. Past this many, they are hidden as one. */
const MOST_FIELDS = 100;

interface Contents {
  tool: string;
  args: Json;
  originalArgs?: Json | undefined;
  facts?: JsonObject | undefined;
  change?: unknown;
}

const undeclared: Omit<Tool, "name"> = {
  class: "",
  risk: builtInClasses.money,
  score: 2,
  observe: true,
  args: new Map(),
  argumentNames: new Set(),
  facts: new Map(),
  amount: [],
  budgets: [],
  rules: [],
  returns: { trusted: false, private: true, vouches: new Map() },
  routing: {},
  tenantRouting: new Map(),
  summary: {},
};

/**
 * The tool by which a call is masked and shown; it decides nothing. An observed call may run with
 * values that the policy does not declare. Those are personal, and secret if their names say so.
 */
export function toolFor(policy: Policy, call: Contents): Tool | undefined {
  // A change to the gate is no tool's call, whatever the policy says of the names that it lacks.
  if (call.change) return undefined;
  const declared = toolNamed(policy, call.tool);
  if (!observes(policy, call.tool)) return declared;
  const tool = declared ?? { ...undeclared, name: call.tool };
  const { argumentNames, schema } = tool;
  if (!argumentNames && !schema) return tool;

  const isStray = (name: string) => !argumentNames?.has(name) && !schema?.names.has(name);
  // Beside a declared secret, a stray name may be that one misspelt.
  const secret = hiddenOf([...tool.args.values()]) === "secret";
  const revisions = [call.args, call.originalArgs ?? {}];
  const args = new Map([...tool.args, ...fieldsIn(revisions, isStray, secret)]);
  const facts = declared?.facts ?? fieldsIn([call.facts ?? {}], () => true, false);
  return { ...tool, args, facts };
}

function fieldsIn(roots: Json[], isStray: (name: string) => boolean, secret: boolean): Fields {
  const fields = new Map<string, Field>();
  const add = (steps: Step[], isSecret: boolean) => {
    const field = hiddenField(steps, isSecret);
    if (fields.size <= MOST_FIELDS) fields.set(field.path, field);
  };
  const addSecrets = (value: Json, steps: Step[]): void => {
    if (Array.isArray(value)) for (const item of value) addSecrets(item, [...steps, null]);
    for (const [name, inner] of isJsonObject(value) ? Object.entries(value) : []) {
      if (soundsSecret(name)) add([...steps, name], true);
      else addSecrets(inner, [...steps, name]);
    }
  };
  for (const root of roots) {
    if (root !== null && !isJsonObject(root)) add([], secret);
    for (const [name, value] of isJsonObject(root) ? Object.entries(root) : []) {
      if (!isStray(name)) continue;
      const isSecret = secret || soundsSecret(name);
      add([name], isSecret);
      if (!isSecret) addSecrets(value, [name]);
    }
  }
  return fields.size > MOST_FIELDS ? new Map([["", hiddenField([], secret)]]) : fields;
}

function hiddenField(steps: Step[], secret: boolean): Field {
  // Quoted where it must be, so that the name "a.b" and the `b` inside `a` stay two fields.
  const quoted = steps.map((step) =>
    step && /^[^.["]+$/.test(step) ? step : step === null ? null : JSON.stringify(step),
  );
  return {
    path: pathText(quoted),
    steps,
    type: "string",
    optional: true,
    personal: true,
    secret,
    mayLack: steps.map(() => true),
    unit: "major",
    inferred: true,
  };
}
