import { canonical } from "../../json/canonical.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import type { Field } from "../../policy/field.ts";
import type { Reference, Tool } from "../../policy/policy.ts";
import type { Say } from "./wording.ts";

/** Changes to what a call may hold, or to what its rules, budgets and holds read from it. */
export function looserSignature(before: Tool, after: Tool, say: Say): string[] {
  const losses: string[] = [];
  for (const source of ["args", "facts"] as const) {
    for (const field of before[source].values()) {
      const loss = lossOf(field, after[source].get(field.path), say);
      if (loss) losses.push(`${source}.${field.path} ${loss}.`);
    }
  }

  const [accepted, accepts] = [namesOf(before), namesOf(after)];
  const added = accepted ? [...(accepts ?? [])].filter((name) => !accepted.has(name)) : [];
  if (accepted && !accepts) losses.push(say.anyArguments);
  for (const name of added) losses.push(say.argument(name));
  if (before.schema && constraintsOf(before.schema.json) !== constraintsOf(after.schema?.json)) {
    losses.push(say.schema);
  }
  for (const { path, type, steps } of after.args.values()) {
    if (before.args.has(path) || added.includes(String(steps[0]))) continue;
    const reads = ({ conditions, cel }: Tool["rules"][number]) =>
      cel ||
      conditions.some(({ subject: { kind, name } }) =>
        kind === "field" ? name === `args.${path}` : type === "email",
      );
    if (before.rules.some(reads)) losses.push(say.readAs(path, type));
  }

  const targetOf = ({ target }: Tool) => listOf(target ? [target] : []) || say.notSet;
  const [target, newTarget] = [targetOf(before), targetOf(after)];
  const perTarget = before.rules
    .flatMap(({ budgets }) => budgets)
    .concat(before.budgets)
    .some(({ per }) => per === "target");
  if (target !== newTarget && (before.target || perTarget)) {
    losses.push(say.target(target, newTarget));
  }
  const [amount, newAmount] = [listOf(before.amount), listOf(after.amount)];
  if (before.amount.length > 0 && amount !== newAmount) {
    losses.push(say.amount(amount, newAmount || say.notSet));
  }
  return losses;
}

function lossOf(was: Field, now: Field | undefined, say: Say): string | undefined {
  if (!now) return say.undeclared;
  if (was.type !== now.type) return say.retyped(was.type, now.type);
  if (JSON.stringify([was.currency, was.unit]) !== JSON.stringify([now.currency, now.unit])) {
    return say.otherUnit;
  }
  if (now.mayLack.some((lacks, depth) => lacks && !was.mayLack[depth])) return say.optional;
  if (was.secret && !now.secret) return say.notSecret;
  return was.personal && !now.personal && !now.secret ? say.notPersonal : undefined;
}

/** Undefined if the tool takes any. */
function namesOf({ argumentNames, schema }: Tool): Set<string> | undefined {
  if (!argumentNames && !schema) return undefined;
  return new Set([...(argumentNames ?? []), ...(schema?.names ?? [])]);
}

function listOf(references: readonly Reference[]): string {
  const names = references.map(({ source, field }) => `${source}.${field.path}`);
  return names.sort().join(" + ");
}

/** A schema without its prose, which tool lists reword all the time. */
function constraintsOf(schema: Json = null): string {
  const strip = (node: Json): Json => {
    if (Array.isArray(node)) return node.map(strip);
    if (!isJsonObject(node)) return node;
    return Object.fromEntries(
      Object.entries(node)
        .filter(
          ([key, value]) => !(/^(?:title|description)$/.test(key) && typeof value === "string"),
        )
        .map(([key, value]) => [key, key === "enum" || key === "const" ? value : strip(value)]),
    );
  };
  return canonical(strip(schema));
}
