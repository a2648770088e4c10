import fc from "fast-check";
import { expect, it } from "vitest";
import { canonical } from "../../src/json/canonical.ts";
import { copyOf, isSameData } from "../../src/json/data.ts";

it("copies a key called __proto__ as data", () => {
  const text = '{"__proto__":{"a":[1]},"b":null}';
  const value = JSON.parse(text);
  const copy = copyOf(value);
  expect(JSON.stringify(copy)).toBe(text);
  expect(Object.values(copy)[0]).not.toBe(Object.values(value)[0]);
  expect(Object.getPrototypeOf(copy)).toBe(Object.prototype);
});

it("calls two values the same exactly when their canonical forms are", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(0, "0", null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(
        fc.constantFrom("0", "constructor"),
        fc.option(tie("value"), { nil: undefined }),
      ),
    ),
  }));
  const agrees = (a, b) => {
    expect(isSameData(a, b)).toBe(canonical(a) === canonical(b));
    expect(isSameData(a, JSON.parse(canonical(a)))).toBe(true);
  };
  fc.assert(fc.property(value, value, agrees), { seed: 1, numRuns: 5000 });
});
