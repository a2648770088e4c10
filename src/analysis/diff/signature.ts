import { canonical } from "../../json/canonical.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import type { Field } from "../../policy/field.ts";
import type { Reference, Tool } from "../../policy/policy.ts";

/** Changes to what a call may hold, or to what its rules, budgets and holds read from it. */
export function looserSignature(before: Tool, after: Tool): string[] {
  const losses: string[] = [];
  for (const source of ["args", "facts"] as const) {
    for (const field of before[source].values()) {
      const loss = lossOf(field, after[source].get(field.path));
      if (loss) losses.push(`${source}.${field.path} ${loss}.`);
    }
  }

  const [accepted, accepts] = [namesOf(before), namesOf(after)];
  const added = accepted ? [...(accepts ?? [])].filter((name) => !accepted.has(name)) : [];
  if (accepted && !accepts) losses.push("It now accepts any arguments.");
  for (const name of added) losses.push(`It now accepts the argument ${name}.`);
  if (before.schema && constraintsOf(before.schema.json) !== constraintsOf(after.schema?.json)) {
    losses.push("Its schema changed, and may accept calls that were blocked.");
  }
  for (const { path, type, steps } of after.args.values()) {
    if (before.args.has(path) || added.includes(String(steps[0]))) continue;
    const reads = ({ conditions, cel }: Tool["rules"][number]) =>
      cel ||
      conditions.some(({ subject: { kind, name } }) =>
        kind === "field" ? name === `args.${path}` : type === "email",
      );
    if (before.rules.some(reads)) losses.push(`Rules now read args.${path} as ${type}.`);
  }

  const [target, newTarget] = [before, after].map((tool) =>
    listOf(tool.target ? [tool.target] : []),
  );
  const perTarget = before.rules
    .flatMap(({ budgets }) => budgets)
    .concat(before.budgets)
    .some(({ per }) => per === "target");
  if (target !== newTarget && (before.target || perTarget)) {
    losses.push(
      `Its target, which holds and budgets follow, was ${target} and is now ${newTarget}.`,
    );
  }
  const [amount, newAmount] = [listOf(before.amount), listOf(after.amount)];
  if (before.amount.length > 0 && amount !== newAmount) {
    losses.push(`Its amount was ${amount}, and is now ${newAmount}.`);
  }
  return losses;
}

function lossOf(was: Field, now: Field | undefined): string | undefined {
  if (!now) return "is no longer declared";
  if (was.type !== now.type) return `was of type ${was.type}, and is now ${now.type}`;
  if (JSON.stringify([was.currency, was.unit]) !== JSON.stringify([now.currency, now.unit])) {
    return "has another currency or unit";
  }
  if (now.mayLack.some((lacks, depth) => lacks && !was.mayLack[depth])) return "is now optional";
  if (was.secret && !now.secret) return "is no longer secret";
  return was.personal && !now.personal && !now.secret ? "is no longer personal" : undefined;
}

/** Undefined if the tool takes any. */
function namesOf({ argumentNames, schema }: Tool): Set<string> | undefined {
  if (!argumentNames && !schema) return undefined;
  return new Set([...(argumentNames ?? []), ...(schema?.names ?? [])]);
}

function listOf(references: readonly Reference[]): string {
  const names = references.map(({ source, field }) => `${source}.${field.path}`);
  return names.sort().join(" + ") || "not set";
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
