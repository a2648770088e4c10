import { describe, expect, it } from "vitest";
import { z } from "zod";
import { oneTool, run } from "./setup.ts";

const around = (v, rest) => ({ type: "object", properties: { v }, ...rest });
const host = oneTool({});

/** The verdicts on `v`, which must be the same from the policy's schema and from the host's. */
function judge(schema) {
  const own = oneTool({ schema });
  return (v) => {
    const { verdict } = run(own, "t", { v });
    expect(run(host, "t", { v }, { schema }).verdict).toBe(verdict);
    return verdict;
  };
}

it("takes every amount in cents as a multiple of 0.01", () => {
  const policy = oneTool({ schema: around({ type: "number", multipleOf: 0.01 }) });
  const amounts = Array.from({ length: 10_000 }, (_, cents) => (cents + 1) / 100);
  expect(amounts.filter((v) => run(policy, "t", { v }).verdict !== "allow")).toEqual([]);
});

const pair = { type: "array", items: [{ type: "string" }, { type: "number" }] };
const draft = (name) => ({ $schema: `http://json-schema.org/${name}/schema#` });
const text = { $defs: { text: { type: "string" } } };

it.each([
  ["cents", around({ multipleOf: 0.01 }), [-19.99, 0, 1e21], [19.991, 1e-9, 0.1 + 0.2]],
  ["a step", around({ multipleOf: 2.5 }), [7.5, 100], [7, 1e-7]],
  [
    "a 2019-09 tuple",
    around(
      { ...pair, additionalItems: false },
      { $schema: "https://json-schema.org/draft/2019-09/schema" },
    ),
    [["a", 1]],
    [
      [1, "a"],
      ["a", 1, 2],
    ],
  ],
  ["a tuple of no stated draft", around(pair), [["a", 1, true]], [["a", "b"]]],
  [
    "a reference into a tuple",
    around({ items: [{ type: "string" }, { $ref: "#/properties/v/items/0" }] }),
    [["a", "b"]],
    [["a", 1]],
  ],
  [
    "draft 4's bounds and id",
    around(
      { minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
      { ...draft("draft-04"), id: "https://tools.example/t" },
    ),
    [0.1, 5],
    [0, 5.1],
  ],
  ["draft 3's required", around(around({ type: "any", required: true })), [{ v: 1 }], [{}]],
  [
    "nullable beside anyOf",
    around({ nullable: true, anyOf: [{ type: "string" }, { type: "number" }] }),
    [null, "a", 1],
    [true],
  ],
  [
    "nullable beside $ref",
    around({ nullable: true, $ref: "#/$defs/text" }, text),
    [null, "a"],
    [1],
  ],
  ["nullable beside enum", around({ nullable: true, type: "string", enum: ["a"] }), [null], ["b"]],
  ["nullable: false", around({ nullable: false, oneOf: [{ type: "string" }] }), ["a"], [null]],
  ["types in capitals", around({ type: "STRING" }), ["a"], [1]],
  [
    "null for an empty list",
    around({ type: "object", required: null, properties: null }),
    [{}],
    [1],
  ],
  ["a needless escape", around({ pattern: "^(?!-)[a-z\\_]+$" }), ["a_b"], ["-a"]],
  ["a constant that looks like a schema", around({ const: { id: "a" } }), [{ id: "a" }], [{}]],
  ["Zod's email", z.toJSONSchema(z.object({ v: z.email() })), ["a@b.example"], ["a..b@c.example"]],
  ["a backreference", around({ pattern: "^(\\w+)-\\1$" }), ["ab-ab"], ["ab-ba"]],
  [
    "unique items",
    around({ uniqueItems: true }),
    [[1, "1", [1]]],
    [
      [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    ],
  ],
])("reads %s", (_name, schema, good, bad) => {
  const verdict = judge(schema);
  expect(good.map(verdict)).toEqual(good.map(() => "allow"));
  expect(bad.map(verdict)).toEqual(bad.map(() => "block"));
});

describe("a check that would not end", () => {
  const nested = Array.from({ length: 50 }).reduce((inner) => [inner], 1);
  const list = { type: "array", items: { $ref: "#/properties/v" } };

  it.each([
    ["lookahead", around({ pattern: "^(?=a)(a+)+$" }), `${"a".repeat(60)}!`, "aaa"],
    ["a backreference", around({ pattern: "^(a+)+\\1$" }), `${"a".repeat(60)}!`, "aaa"],
    ["references", around({ anyOf: [list, list] }), nested, [[]]],
  ])("blocks the call and no other: %s", (_name, schema, costly, ordinary) => {
    const policy = oneTool({ schema });
    expect(run(policy, "t", { v: costly })).toMatchObject({
      verdict: "block",
      reason: { problem: "too_slow" },
    });
    expect(run(policy, "t", { v: ordinary }).verdict).toBe("allow");
  });

  it("counts as an expression that failed", () => {
    const cel = "args.v.all(a, args.v.all(b, args.v.all(c, a + b + c >= 0.0))) == false";
    const rules = [{ if: { cel }, then: "ask" }];
    const policy = oneTool({ args: { v: "list" }, rules });
    expect(run(policy, "t", { v: Array(5000).fill(1) }).verdict).toBe("block");
    expect(run(policy, "t", { v: [1, 2] }).verdict).toBe("allow");
  });
});

it("finds ten thousand objects unique", () => {
  const rows = Array.from({ length: 10_000 }, (_, id) => ({ id }));
  expect(judge(around({ uniqueItems: true }))(rows)).toBe("allow");
});
