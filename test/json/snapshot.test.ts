import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_REQUEST_BYTES } from "../../src/json/limits.ts";
import { parseJson } from "../../src/json/parse.ts";
import { escapeHidden, quote } from "../../src/json/quote.ts";
import { snapshot } from "../../src/json/snapshot.ts";

const fault = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

it("shares nothing with the original", () => {
  const original = { items: [{ price: 1 }] };
  const copy = snapshot(original);
  original.items[0].price = 9000;
  expect(copy).toEqual({ items: [{ price: 1 }] });
});

it("reads a getter once, so it cannot show one value and run another", () => {
  let reads = 0;
  const copy = snapshot({
    get amount() {
      return ++reads;
    },
  });
  expect([copy.amount, copy.amount, reads]).toEqual([1, 1, 1]);
});

it("treats dates, absent members and -0 as HTTP would", () => {
  expect(snapshot({ at: new Date(0), gone: undefined, list: [undefined], zero: -0 })).toStrictEqual(
    { at: "1970-01-01T00:00:00.000Z", list: [null], zero: 0 },
  );
});

it.each([
  [Number.NaN, "NaN"],
  [Number.POSITIVE_INFINITY, "Infinity"],
  [10n, "bigint"],
  [() => {}, "function"],
  [new Map([["a", 1]]), "Map"],
  [2 ** 62, "cannot be held exactly"],
  ["\ud83d", "lone surrogate"],
])("refuses what JSON would distort, and names the place (%#)", (value, problem) => {
  const copy = () => snapshot({ items: [{ price: value }] });
  expect(copy).toThrow(fault("invalid_json", "items[0].price"));
  expect(copy).toThrow(problem);
});

it("refuses a cycle, and takes a value that is merely used twice", () => {
  const shared = { a: 1 };
  expect(snapshot([shared, shared])).toEqual([{ a: 1 }, { a: 1 }]);
  shared.self = shared;
  expect(() => snapshot(shared)).toThrow(fault("invalid_json", "cycle"));
});

it("has the same limit of depth as the parser", () => {
  const nested = (levels) => JSON.parse("[".repeat(levels) + "]".repeat(levels));
  expect(snapshot(nested(64))).toEqual(nested(64));
  expect(() => snapshot(nested(65))).toThrow(fault("too_deep", "64 levels"));
});

it("counts its limit in bytes of JSON", () => {
  const fits = "x".repeat(MAX_REQUEST_BYTES - 2);
  expect(snapshot(fits)).toHaveLength(fits.length);
  expect(() => snapshot(`${fits}x`)).toThrow(fault("too_large", "4 MiB"));
  expect(() => snapshot("é".repeat(MAX_REQUEST_BYTES / 2))).toThrow(fault("too_large", "4 MiB"));
});

it("gives up on a small object that expands without bound", () => {
  let value = ["x".repeat(1000)];
  for (let level = 0; level < 60; level++) value = [value, value];
  expect(() => snapshot(value)).toThrow(fault("too_large", "4 MiB"));
});

it("keeps __proto__ as an ordinary key", () => {
  const text = '{"__proto__":{"admin":true}}';
  expect(JSON.stringify(snapshot(JSON.parse(text)))).toBe(text);
});

it("accepts and refuses exactly what the parser does after a trip over HTTP", () => {
  const attempt = (read) => {
    try {
      return read();
    } catch (error) {
      return { refused: error.code };
    }
  };
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4 }), (value) => {
      const sent = attempt(() => parseJson(JSON.stringify(value)));
      expect(attempt(() => snapshot(value))).toEqual(sent);
    }),
    { seed: 2, numRuns: 1000 },
  );
});

it("quotes untrusted text short, with nothing that a terminal acts on", () => {
  expect(escapeHidden("a\u001b[2J\u202e\u{e0041}")).toBe("a\\u001b[2J\\u202e\\udb40\\udc41");
  expect(quote("x".repeat(5000))).toBe(`"${"x".repeat(80)}…"`);
});
