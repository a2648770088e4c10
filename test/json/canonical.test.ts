import { existsSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { canonical } from "../../src/json/canonical.ts";
import { parseJson } from "../../src/json/parse.ts";

const pairs = new URL("../../../shared/data/rfc8785/", import.meta.url);

it("gives equal values one text, whatever their key order or spelling", () => {
  const text = '{"a":[1,0.5,"é"],"b":{"10":null,"9":true}}';
  expect(canonical(parseJson('{ "b": {"9":true,"10":null}, "a": [1.0, 5e-1, "\\u00e9"] }'))).toBe(
    text,
  );
});

it("leaves out no key, whatever it is called", () => {
  const text = '{"__proto__":{"a":1},"constructor":2,"toJSON":"x"}';
  expect(canonical(parseJson(text))).toBe(text);
});

it("sorts the keys of an object that has one called toJSON", () => {
  expect(canonical(parseJson('{"z":1,"toJSON":1,"a":{"y":1,"b":2}}'))).toBe(
    '{"a":{"b":2,"y":1},"toJSON":1,"z":1}',
  );
});

describe.skipIf(!existsSync(pairs))("the RFC 8785 pairs (skipped without ../shared)", () => {
  it.each(["arrays", "french", "structures", "unicode", "values", "weird"])("%s", (name) => {
    const read = (side) => readFileSync(new URL(`${side}/${name}.json`, pairs), "utf8");
    expect(canonical(parseJson(read("input")))).toBe(read("output"));
  });
});
