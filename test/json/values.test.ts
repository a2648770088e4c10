import { expect, it } from "vitest";
import { readMessage } from "../../src/adapters/mcp/wire.ts";
import { parseLine } from "../../src/audit/export-line.ts";
import { parseJson } from "../../src/json/parse.ts";
import { snapshot } from "../../src/json/snapshot.ts";

const scalars = [true, false, null, -1.5e-7, "a,[t", [], {}];
const item = (_, n) => scalars[n % scalars.length];
const shapes = {
  list: (values) => Array.from({ length: values - 1 }, item),
  object: (values) => ({ ...shapes.list(values) }),
  holes: (values) => Array(values - 1),
};
const readers = {
  text: (value) => parseJson(JSON.stringify(value)),
  "a value in memory": snapshot,
  "an MCP message": (value) => readMessage(Buffer.from(JSON.stringify(value))),
};

it.each(Object.keys(readers))("takes 50,000 values as %s, and not one more", (name) => {
  for (const shape of Object.values(shapes)) {
    expect(Object.keys(readers[name](shape(50_000)))).toHaveLength(49_999);
    expect(() => readers[name](shape(50_001))).toThrow("more than the limit of 50,000 values");
  }
});

it("reads a line of an export however many values it holds", () => {
  expect(parseLine(JSON.stringify(shapes.list(60_000)))).toHaveLength(59_999);
});
