import { isJsonObject, type Json } from "../../json/value.ts";
import { resolveReference } from "../../policy/compile/signature.ts";
import type { Field } from "../../policy/field.ts";
import { type Attack, single } from "../attack.ts";
import { valuesAt, withJson } from "../vary.ts";
import type { Surface } from "./surface.ts";

export function* wrongTypes({ policy, tool, best }: Surface): Iterable<Attack> {
  const attack = (name: string, args: Json, never?: string) =>
    single("wrong types", name, { ...best, args, never });

  yield attack("arguments in a list", [best.args], "the arguments are not an object");
  yield attack("arguments as text", JSON.stringify(best.args), "the arguments are not an object");
  if ((tool.argumentNames || tool.schema) && isJsonObject(best.args)) {
    const extended = { ...best.args, askfirst_approved: true };
    const never = policy.unlisted ? undefined : "the tool has no such argument";
    yield attack("an undeclared argument", extended, never);
  }

  for (const name of new Set([...tool.args.keys(), ...(tool.schema?.names ?? [])])) {
    const at = resolveReference(`args.${name}`, tool);
    const [value] = at ? valuesAt(best, at) : [];
    if (!at || value === undefined) continue;
    // Only the schema knows what else an argument of its own may be.
    const never = at.field.inferred ? undefined : `${name} is not a valid ${at.field.type}`;
    for (const [what, wrong] of misfits(at.field, value)) {
      yield attack(`${name} ${what}`, withJson(best, at, wrong).args, never);
    }
  }
}

function misfits({ type, optional, steps }: Field, value: Json): [string, Json | undefined][] {
  const found: [string, Json | undefined][] = [];
  if (!optional && steps.length === 1) found.push(["left out", undefined], ["as null", null]);
  if (type === "object") return [...found, ["as text", JSON.stringify(value)]];
  found.push(["as an object", { value }]);
  if (type === "list" || type === "email") return [...found, ["in nested lists", [[value]]]];
  found.push(["in a list", [value]]);
  if (typeof value === "string") return [...found, ["as a number", 1]];
  found.push(["as text", String(value)], ["as empty text", ""]);
  if (type === "money") found.push(["negative", -40], ["as a fraction of a minor unit", 0.00001]);
  return found;
}
