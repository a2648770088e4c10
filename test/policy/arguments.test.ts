import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { realPaths } from "../../src/files/real-path.ts";
import { MASK, mask, secretsOf, unmask } from "../../src/policy/masking.ts";
import { folderWith, oneTool, run, usd } from "./setup.ts";

function problem(tool, args, extra, rest) {
  const { reason } = run(oneTool(tool, rest), "t", args, extra);
  return reason.code === "invalid_arguments" ? `${reason.argument} ${reason.problem}` : undefined;
}

describe("typed arguments", () => {
  test.each([
    ["string", "a", 1],
    ["number", 1.5, "1"],
    ["boolean", false, 0],
    ["list", [1, "a", true], [{}]],
    ["list", [], "a"],
    ["object", {}, []],
    [usd, 1, "1"],
    ["email", ["a@x.example"], [["a@x.example"]]],
    ["url", "https://x.example", ["https://x.example"]],
    ["path", "a", 1],
    ["shell", "ls", ["ls"]],
  ])("%j takes %j and not %j", (x, good, bad) => {
    expect(problem({ args: { x } }, { x: good })).toBeUndefined();
    expect(problem({ args: { x } }, { x: bad })).toBe("x wrong_type");
    expect(problem({ args: { x } }, {})).toBe("x missing");
    expect(problem({ args: { x } }, { x: good, y: 1 })).toBe("y unknown");
  });

  test("a tool without args or a schema takes any object", () => {
    expect(problem({}, { any: [1] })).toBeUndefined();
    expect(problem({}, [])).toBe(" wrong_type");
  });

  test("a nested problem names its element", () => {
    const tool = { args: { "items[].price": usd } };
    expect(problem(tool, { items: [{ price: 1 }, {}] })).toBe("items[1].price missing");
    expect(problem(tool, { items: { price: 1 } })).toBe("items wrong_type");
    expect(problem(tool, { items: [null] })).toBe("items[0] missing");
  });

  test.each([
    [1.001, "USD", "x fraction"],
    [0.1 + 0.2, "USD", "x fraction"],
    [1e-7, "USD", "x fraction"],
    [1.5, "JPY", "x fraction"],
    [1.001, "KWD", undefined],
    [-0.01, "USD", "x negative"],
    [1e21, "USD", "x too_large"],
    [1, "dollars", "code currency"],
  ])("%d %s: %s", (x, code, expected) => {
    const args = { x: { type: "money", currency: { from: "code" } }, code: "string" };
    expect(problem({ args }, { x, code })).toBe(expected);
  });

  test("__proto__ and constructor are ordinary keys", () => {
    const declared = { args: JSON.parse('{"__proto__": "number", "constructor": "string"}') };
    expect(problem(declared, JSON.parse('{"__proto__": 1, "constructor": "a"}'))).toBeUndefined();
    expect(problem(declared, JSON.parse('{"__proto__": 1}'))).toBe("constructor missing");
    expect(problem(declared, { constructor: "a" })).toBe("__proto__ missing");
    expect(problem({ args: {} }, JSON.parse('{"__proto__": {}}'))).toBe("__proto__ unknown");
  });
});

describe("schemas", () => {
  const schema = {
    type: "object",
    properties: { id: { type: "string", pattern: "^(a+)+$" }, size: { enum: ["s", "m"] } },
    required: ["id"],
  };

  test.each([
    ["OpenAI chat", [{ type: "function", function: { name: "t", parameters: schema } }]],
    ["OpenAI responses", [{ type: "function", name: "t", parameters: schema }]],
    ["Anthropic", [{ name: "t", input_schema: schema }]],
    ["MCP", { tools: [{ name: "t", inputSchema: schema }] }],
    ["MCP reply", { jsonrpc: "2.0", result: { tools: [{ name: "t", inputSchema: schema }] } }],
  ])("a list in %s form shapes the arguments", (_, schemas) => {
    const check = (args) => problem({}, args, {}, { schemas });
    expect(check({ id: "a", size: "s" })).toBeUndefined();
    expect(check({})).toBe("id missing");
    expect(check({ id: 1 })).toBe("id wrong_type");
    expect(check({ id: "a", size: "xl" })).toBe("size not_listed");
    expect(check({ id: "a", extra: 1 })).toBe("extra unknown");
    expect(check({ id: `${"a".repeat(100)}!` })).toBe("id schema");
  });

  test("a rule and a target can name what only the schema declares", () => {
    const rules = [{ if: { "args.size": { equals: "m" } }, then: "block" }];
    const policy = oneTool({ schema, target: "id", rules });
    expect(run(policy, "t", { id: "a" })).toMatchObject({ verdict: "allow", targets: ["a"] });
    expect(run(policy, "t", { id: "a", size: "m" }).verdict).toBe("block");
  });

  test("null counts as absent in an optional argument, whatever the schema says", () => {
    const args = { size: { type: "string", optional: true } };
    expect(problem({ schema, args }, { id: "a", size: null })).toBeUndefined();
  });

  test("a call's own schema counts only if attested and the policy has none", () => {
    expect(problem({}, {}, { schema })).toBe("id missing");
    expect(problem({}, {}, { schema, attested: false })).toBeUndefined();
    expect(problem({ args: {} }, { id: "a" }, { schema, attested: false })).toBe("id unknown");
    expect(problem({ schema }, {}, { schema: {} })).toBe("id missing");
  });
});

describe("paths", () => {
  function decider(tool) {
    const root = folderWith();
    for (const name of ["work", "work-two", "gate", "out"]) mkdirSync(join(root, name));
    symlinkSync("../out", join(root, "work/exit"));
    symlinkSync("../out/new", join(root, "work/dangling"));
    symlinkSync("../gate", join(root, "work/door"));
    symlinkSync("loop", join(root, "work/loop"));
    const policy = oneTool({ args: { file: "path" }, ...tool(root) });
    return (file) => {
      const paths = new Map([[file, realPaths(file, root)]]);
      return run(policy, "t", { file }, { paths, protectedPaths: [join(root, "gate")] });
    };
  }
  const writer = (root) => ({
    class: "write-internal",
    rules: [{ if: { "args.file": { under: [join(root, "work")] } }, then: "allow" }],
  });

  test.each([
    ["work/new/deep.txt", "allow"],
    ["./out/../work/a", "allow"],
    ["work-two/a", "ask"],
    ["work/../out/a", "ask"],
    ["work/exit/a", "ask"],
    ["work/exit/../a", "ask"],
    ["work/dangling", "ask"],
    ["work/loop", "ask"],
    ["work/a\0", "ask"],
    ["gate", "block"],
    ["GATE/policy.yaml", "block"],
    ["work/door/store.db", "block"],
    [".", "block"],
  ])("writing %j gets %s", (file, verdict) => {
    expect(decider(writer)(file).verdict).toBe(verdict);
  });

  test("a tool that scores 0 may read the folder above the gate's files, but not them", () => {
    const read = decider(() => ({}));
    expect(read(".").verdict).toBe("allow");
    expect(read("gate/keys").reason).toEqual({ code: "protected_path", argument: "file" });
    expect(read("file:///etc/hosts").verdict).toBe("block");
  });

  test("a block rule that matches only because a path cannot be resolved says that instead", () => {
    const blocking = (condition) =>
      decider(() => ({ target: "file", rules: [{ if: condition, then: "block" }] }));
    const unresolved = { code: "invalid_arguments", argument: "file", problem: "path" };
    for (const subject of ["target", "args.file"]) {
      const write = blocking({ [subject]: { matches: ".*/\\.git/.*" } });
      expect(write("work/loop")).toMatchObject({ verdict: "block", reason: unresolved });
      expect(write("file:///a")).toMatchObject({ verdict: "block", reason: unresolved });
      expect(write("work/.git/config").reason.code).toBe("rule");
    }
    expect(blocking({ agent: { matches: ".*" } })("work/loop").reason.code).toBe("rule");
  });
});

describe("masking", () => {
  const { args: fields } = oneTool({
    args: {
      name: { type: "string", personal: true },
      "logins[].key": { type: "string", secret: true },
    },
  }).tools.get("t");
  const args = { name: "Ana", logins: [{ host: "a", key: "k-1" }] };
  const masked = { name: "Ana", logins: [{ host: "a", key: MASK }] };

  test("hides secrets, and personal values on request", () => {
    expect(mask(fields, args, "secret")).toEqual(masked);
    expect(mask(fields, args, "personal")).toEqual({ ...masked, name: MASK });
    expect(secretsOf(fields, args)).toEqual(["k-1"]);
  });

  test("hides all of a part that has the wrong shape", () => {
    expect(mask(fields, { logins: { key: "k-1" } }, "secret")).toEqual({ logins: MASK });
    expect(mask(fields, '{"key":"k-1"}', "secret")).toBe(MASK);
  });

  test("an edit gets the stored secret back, unless it is unclear which", () => {
    expect(unmask(fields, masked, args)).toEqual(args);
    const longer = { ...masked, logins: [{ key: "new" }, ...masked.logins] };
    expect(() => unmask(fields, longer, args)).toThrow("logins[1].key");
  });
});
