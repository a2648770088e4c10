import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseJson } from "../../src/json/parse.ts";

function faultOf(text) {
  try {
    parseJson(text);
  } catch (error) {
    return { code: error.code, message: error.message };
  }
  return undefined;
}

describe("duplicate keys", () => {
  it.each([
    ["side by side", '{"amount":1,"amount":9000}'],
    ["with equal values", '{"amount":1,"amount":1}'],
    ["spelt with an escape", '{"amount":1,"\\u0061mount":9000}'],
    ["around a nested object", '{"amount":1,"x":{"y":[1,{"z":2}]},"amount":2}'],
    ["after an empty object", '{"amount":{},"amount":2}'],
    ["inside a list", '[0,{"a":[{"amount":1, "amount" :2}]}]'],
    ["after a string that ends in a backslash", '{"amount":"\\\\","amount":2}'],
  ])("are refused and named: %s", (_, text) => {
    expect(faultOf(text)).toEqual({
      code: "invalid_json",
      message: expect.stringMatching(/at position \d+: duplicate key "amount"/),
    });
  });

  it.each([
    '[{"a":1},{"a":2}]',
    '{"a":{"a":{"a":1}}}',
    '{"a":"a","b":"a"}',
    '{"a":["a","a"],"b":[{},"a","b"]}',
    '{"a":"\\",\\"a\\":","A":1}',
  ])("are not imagined in %s", (text) => {
    expect(parseJson(text)).toEqual(JSON.parse(text));
  });
});

describe("numbers", () => {
  it.each(["9007199254740993", "-9007199254740993", "12345678901234567890", "9007199254740993.0"])(
    "refuses %s, which a double would change",
    (number) => {
      expect(faultOf(`{"id":${number}}`)?.message).toMatch(/cannot be held exactly.*as a string/);
    },
  );

  it("refuses a number past the largest double", () => {
    expect(faultOf("[1e999]")?.message).toContain("too large to be finite");
  });

  it.each(["9007199254740991", "9007199254740992", "1e20", "1.5e300", "0.1", '"9007199254740993"'])(
    "reads %s",
    (number) => {
      expect(parseJson(number)).toBe(JSON.parse(number));
    },
  );
});

describe("nesting", () => {
  const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);

  it("takes 64 levels and refuses 65, naming the limit", () => {
    expect(faultOf(nested(64))).toBeUndefined();
    expect(faultOf(nested(65))).toEqual({
      code: "too_deep",
      message: expect.stringContaining("limit of 64 levels"),
    });
  });

  it("stops at the 65th of a million levels", () => {
    expect(faultOf('{"a":'.repeat(1e6))?.message).toContain(`position ${64 * 5}`);
  });

  it("does not count brackets in strings, or siblings", () => {
    expect(faultOf(JSON.stringify(["[".repeat(100), ...Array(100).fill([])]))).toBeUndefined();
  });
});

it.each(["", "{", '{"a":1,}', "{'a':1}", '{"a":1} x', '"\\x"', '"open', "NaN", "01", "-"])(
  "refuses the broken text %j",
  (text) => {
    expect(faultOf(text)?.code).toBe("invalid_json");
  },
);

it("refuses a lone surrogate, and reads a pair", () => {
  expect(faultOf('"\\ud83d"')?.message).toContain("lone surrogate");
  expect(parseJson('"\\ud83d\\ude00"')).toBe("😀");
});

it("never quotes the text around a fault, which may be a secret", () => {
  expect(faultOf('{"password":hunter2}')?.message).toBe('Invalid JSON: unexpected character "h".');
});

it("keeps __proto__ as an ordinary key", () => {
  const value = parseJson('{"__proto__":{"admin":true}}');
  expect(Object.keys(value)).toEqual(["__proto__"]);
  expect(value.admin).toBeUndefined();
});

it("agrees with JSON.parse on generated and damaged text, or names an ambiguity", () => {
  const damage = fc.constantFrom("", '"', "\\", "{", "}", "[", "]", ",", ":", "-", "e");
  const texts = fc
    .tuple(fc.json({ maxDepth: 5 }), fc.nat(), damage)
    .map(([text, at, put]) => text.slice(0, at % text.length) + put + text.slice(at % text.length));
  fc.assert(
    fc.property(texts, (text) => {
      const fault = faultOf(text);
      if (!fault) expect(parseJson(text)).toEqual(JSON.parse(text));
      else if (!/duplicate|exactly|finite|surrogate/.test(fault.message)) {
        expect(fault.code).toBe("invalid_json");
        expect(() => JSON.parse(text)).toThrow();
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
