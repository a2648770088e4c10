import type { JsonObject } from "../../json/value.ts";
import { soundsSecret } from "../../policy/compile/warnings.ts";
import { compileSchema } from "../../policy/schema/schema.ts";
import { type DraftArgument, suggestArguments } from "./arguments.ts";
import { suggestClass } from "./class.ts";
import { UNPLACED } from "./policy.ts";
import type { Shape, Usage } from "./usage.ts";

const isWritable = (name: string) => /^[^.[\]]+$/.test(name);

/** A tool's entry, from its name and the shapes of its arguments. All of those are personal. */
export function declareObserved(
  name: string,
  usage: Usage,
): { entry: JsonObject; why: string; untyped: string[] } {
  const { members, count } = usage.args;
  const schema = schemaOf(usage.args);
  const suggested = suggestArguments(name, compileSchema(schema));
  const args = new Map<string, JsonObject>();
  const untyped: string[] = [];
  for (const [argument, shape] of members) {
    const meant = suggested.args.find(({ path }) => path.replace("[]", "") === argument);
    const own = isWritable(argument) ? fieldsOf(argument, shape, meant) : [];
    if (own.length === 0) untyped.push(argument);
    const optional = shape.count < count && { optional: true };
    for (const [path, field] of own) args.set(path, { ...field, ...optional });
  }

  const judged = { name, schema: usage.schema ?? schema };
  // No description is on record. In its place, a read is drafted with a budget.
  const asRead = suggestClass({ ...judged, annotations: { readOnlyHint: true } }, [
    ...members.keys(),
  ]);
  // Whatever its name, the statement decides what such a tool does.
  const takesSql = [...args.values()].some(({ type }) => type === "sql");
  const isRead = asRead.class === "read" && !takesSql;
  const suggestion = isRead ? asRead : suggestClass(judged, [...members.keys()]);
  const target = [suggested.target, `${suggested.target}[]`].find(
    (path = "") => args.has(path) && args.get(path)?.type !== "any",
  );
  const names = Object.fromEntries([...members.keys()].map((each) => [each, {}]));
  return {
    entry: {
      class: suggestion.class ?? UNPLACED,
      ...(args.size > 0 && { args: Object.fromEntries(args) }),
      ...(untyped.length > 0 && { schema: { type: "object", properties: names } }),
      ...(target !== undefined && !isRead && { target }),
    },
    untyped,
    why: isRead ? "only its name says so: check that it changes nothing" : suggestion.why,
  };
}

function schemaOf({ type, members, items, count }: Shape): JsonObject {
  if (type === "array") return { type, items: items ? schemaOf(items) : {} };
  if (type !== "object") return type ? { type } : {};
  const all = [...members];
  return {
    type,
    properties: Object.fromEntries(all.map(([name, shape]) => [name, schemaOf(shape)])),
    required: all.flatMap(([name, shape]) => (shape.count === count ? name : [])),
  };
}

function fieldsOf(name: string, shape: Shape, meant?: DraftArgument): [string, JsonObject][] {
  // Only its mask is on record.
  if (soundsSecret(name)) return [[name, { type: "any", secret: true }]];
  // A key on the way to a deeper secret may be a personal value, so no path names it.
  const inner = [...(shape.items ?? shape).members];
  if (inner.some(([key, each]) => !soundsSecret(key) && holdsSecret(each))) {
    return [[name, anyOf(shape)]];
  }
  const hidden = { personal: true };
  if (shape.isSql) return [[name, { type: "sql", ...hidden }]];
  if (meant?.type === "money" && shape.couldBeMoney) {
    const currency = meant.currencyFrom ? { from: meant.currencyFrom } : "USD";
    return [
      [name, { type: "money", currency, ...(meant.minorUnits && { unit: "minor" }), ...hidden }],
    ];
  }
  if (meant && meant.type !== "money") return [[meant.path, { type: meant.type, ...hidden }]];
  if (shape.type !== "array") {
    return shape.type
      ? [[name, { type: shape.type, ...hidden }], ...partsOf(name, shape)]
      : [[name, anyOf(shape)]];
  }
  const { items } = shape;
  if (items?.type === "object") {
    return [[`${name}[]`, { type: "object", ...hidden }], ...partsOf(`${name}[]`, items)];
  }
  const isFlat = !items?.types.has("object") && !items?.types.has("array");
  return [[name, isFlat ? { type: "list", ...hidden } : anyOf(shape)]];
}

/** The value as a whole. A secret anywhere in it hides all of it. */
function anyOf(shape: Shape): JsonObject {
  return { type: "any", ...(holdsSecret(shape) ? { secret: true } : { personal: true }) };
}

function holdsSecret({ members, items }: Shape): boolean {
  if (items && holdsSecret(items)) return true;
  return [...members].some(([name, inner]) => soundsSecret(name) || holdsSecret(inner));
}

/** The amounts and secrets inside an argument. Their parent's flags cover them too. */
function partsOf(parent: string, { members, count }: Shape): [string, JsonObject][] {
  return [...members].flatMap(([name, shape]): [string, JsonObject][] => {
    if (!/^[a-z_][a-z_-]*$/i.test(name)) return [];
    const path = `${parent}.${name}`;
    if (soundsSecret(name)) return [[path, { type: "any", secret: true, optional: true }]];
    if (name === "amount" && shape.type === "number" && shape.couldBeMoney) {
      return [
        [path, { type: "money", currency: "USD", ...(shape.count < count && { optional: true }) }],
      ];
    }
    return [];
  });
}
