import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { definePolicy } from "../../src/files/load-policy.ts";
import { summarize } from "../../src/messages/summary.ts";
import { readMailboxes } from "../../src/policy/address.ts";
import { find, parseSteps, pathText, rewrite } from "../../src/policy/field.ts";
import { maxMinor, toMajor, toMinor } from "../../src/policy/money.ts";
import { parseDuration } from "../../src/policy/read/duration.ts";
import { english, errorsOf, examplePath, oneTool, run } from "./setup.ts";

const check = (numRuns, ...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns });
const madeOf = (pieces, maxLength = 10) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((all) => all.join(""));

describe("durations", () => {
  const units = { ms: 1, s: 1e3, " Seconds": 1e3, m: 6e4, " min": 6e4, H: 36e5, " days": 864e5 };

  test("add up their parts", () => {
    const part = fc.tuple(fc.nat(999), fc.constantFrom(...Object.keys(units)));
    check(1000, fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const total = parts.reduce((sum, [count, unit]) => sum + count * units[unit], 0);
      expect(parseDuration(parts.map((each) => each.join("")).join(" "))).toBe(total);
    });
  });

  test("are refused, or a whole number that keeps a deadline valid", () => {
    check(3000, madeOf([..."019.-e hMd,", "ms", "99999999"], 6), (text) => {
      const ms = parseDuration(text);
      if (/[-,]|^[\d. ]*$/.test(text)) expect(ms).toBeUndefined();
      if (ms !== undefined) expect(new Date(ms).getTime()).toBe(ms);
    });
  });
});

describe("money", () => {
  const currency = fc.constantFrom("USD", "JPY", "KWD", "CLF");

  test("survives the trip through a JSON number exactly", () => {
    const minors = fc.oneof(fc.nat(100_000), fc.integer({ min: 0, max: maxMinor }));
    check(3000, minors, currency, (minor, currency) => {
      expect(toMinor(JSON.parse(toMajor({ minor, currency })), currency)).toBe(minor);
    });
  });

  test("is refused or exact, never rounded", () => {
    const amounts = fc.oneof(
      fc.double(),
      fc.nat().map((n) => n / 1000),
    );
    check(3000, amounts, currency, (amount, currency) => {
      const minor = toMinor(amount, currency);
      return typeof minor === "string" || Number(toMajor({ minor, currency })) === amount;
    });
  });
});

describe("templates", () => {
  const args = { a: "string", pin: { type: "string", secret: true } };

  test("are refused, or give one bounded visible line without the secret", () => {
    const pieces = ["{", "}", "{a}", "{pin}", "{ args.a }", "{{", "}}", "x", " ", "\n", "$&"];
    const value = fc.oneof(fc.string({ unit: "binary", size: "medium" }), fc.jsonValue());
    check(500, madeOf(pieces, 5), value, (summary, a) => {
      if (errorsOf(() => oneTool({ args, summary })).length > 0) return;
      const tool = oneTool({ args, summary }).tools.get("t");
      const text = summarize("t", tool, { args: { a, pin: "s3cr3t" } }, english);
      expect(text).not.toMatch(/s3cr3t|[\p{Cc}\p{Cf}\p{Cs}]/u);
      expect(text.length).toBeLessThan(420);
    });
  });

  test("never read a value as a template", () => {
    const tool = oneTool({ args, summary: "{{{a}}}" }).tools.get("t");
    check(300, madeOf(["{pin}", "{a}", "$&", "}}"]), (text) => {
      const call = { args: { a: `x${text}`, pin: "s3cr3t" } };
      expect(summarize("t", tool, call, english)).toBe(`{x${text}}`);
    });
  });
});

test("an address list never loses an outside address that stands unquoted", () => {
  const pieces = ["a@in.example", "e@out.example", "Ana", ..."<>,,;:  \\@."];
  check(3000, madeOf(pieces, 7), (text) => {
    const mailboxes = readMailboxes(text);
    if (!mailboxes || !text.includes("out.example")) return true;
    return mailboxes.some(({ domain }) => domain !== "in.example");
  });
});

describe("argument paths", () => {
  test("are refused, or written back unchanged", () => {
    check(3000, madeOf(["a", "__proto__", ".", "[]", "[", "]", "0"], 6), (path) => {
      const steps = parseSteps(path);
      return steps === undefined || pathText(steps) === path;
    });
  });

  test("rewriting reaches every value that finding does, and leaves the original alone", () => {
    const key = fc.constantFrom("a", "__proto__", "constructor");
    const values = fc.anything({ key, values: [fc.nat(9)], maxDepth: 3, maxKeys: 3 });
    check(2000, values, fc.array(fc.option(key), { maxLength: 3 }), (value, steps) => {
      const text = JSON.stringify(value);
      const root = JSON.parse(text);
      const rewritten = rewrite(root, steps, () => "x");
      const marked = find(root, steps).map((found) =>
        found.value === undefined ? found : { ...found, value: "x" },
      );
      expect(find(rewritten, steps)).toEqual(marked);
      expect(JSON.stringify(root)).toBe(text);
    });
  });
});

describe("the example policy", () => {
  const document = parse(readFileSync(examplePath, "utf8"));
  const placesIn = (node, path = []) =>
    Object.entries(typeof node === "object" ? node : {}).flatMap(([key, child]) => [
      ...(Array.isArray(node) ? [] : [[...path, key]]),
      ...placesIn(child, [...path, key]),
    ]);
  const changed = (path, change) => {
    const copy = structuredClone(document);
    change(
      path.slice(0, -1).reduce((node, key) => node[key], copy),
      path.at(-1),
    );
    return () => definePolicy(copy);
  };

  test("with any value replaced, loads or is refused, and never crashes", () => {
    const junk = fc.oneof(fc.constantFrom(null, [], {}, "", [null], [[]]), fc.jsonValue());
    check(1500, fc.constantFrom(...placesIn(document)), junk, (path, value) => {
      const compile = changed(path, (parent, key) => Object.assign(parent, { [key]: value }));
      return errorsOf(compile).every(({ message, fix }) => message !== "" && fix !== "");
    });
  });

  test("with any keyword misspelt, is refused", () => {
    const ownName = ([top, ...rest]) =>
      (rest.length === 1 && ["tools", "tenants"].includes(top)) ||
      (rest.length === 3 && rest[1] === "args");
    const accepted = placesIn(document).filter((path) => {
      const misspelt = changed(path, (parent, key) => {
        parent[`${key}x`] = parent[key];
        delete parent[key];
      });
      return !ownName(path) && errorsOf(misspelt).length === 0;
    });
    expect(accepted).toEqual([]);
  });

  test("decides and summarises any arguments without an error", () => {
    const policy = definePolicy(document);
    for (const [name, tool] of policy.tools) {
      const value = fc.oneof(fc.string({ unit: "binary" }), fc.jsonValue({ maxDepth: 2 }));
      const shaped = fc.record(Object.fromEntries([...tool.args.keys()].map((k) => [k, value])));
      check(200, fc.oneof(shaped, value), (args) => {
        expect(run(policy, name, args).reason.code).not.toBe("decision_error");
        expect(summarize(name, tool, { args }, english)).not.toBe("");
      });
    }
  });
});
