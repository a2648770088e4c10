import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { definePolicy, loadPolicy } from "../../src/files/load-policy.ts";
import { compilePolicy } from "../../src/policy/compile/compile.ts";
import { examplePath, loadText, run } from "./setup.ts";

const clean = readFileSync(examplePath, "utf8");
const example = await loadPolicy(examplePath);

async function refusal(text, others) {
  const error = await loadText(text, others).catch((thrown) => thrown);
  expect(error.code).toBe("invalid_policy");
  return error.problems.map(
    (p) => `${basename(p.file)}:${p.line}:${p.column} ${p.message} ${p.fix}`,
  );
}

describe("a policy file", () => {
  test("the example has no warnings", () => expect(example.warnings).toEqual([]));

  test.each([
    ["a BOM", `\ufeff${clean}`],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["document markers", `---\n${clean}...\n`],
    ["JSON", JSON.stringify(parse(clean))],
    ["JSON with tabs and a BOM", `\ufeff${JSON.stringify(parse(clean), null, "\t")}`],
    [
      "anchors and merges",
      clean
        .replace(
          "write-external: { approvers: desk-lead }",
          "write-external: &lead { approvers: desk-lead }",
        )
        .replace("identity: { approvers: desk-lead }", "identity: *lead")
        .replace("notes: {", "notes: &hourly {")
        .replace("{ calls: 40, per: agent, window: 1h }", "{ <<: *hourly, calls: 40 }"),
    ],
  ])("with %s is the same policy", async (_, text) => {
    expect(text).not.toBe(clean);
    expect((await loadText(text)).hash).toBe(example.hash);
  });

  test("is the same policy in code, and again from its stored document", () => {
    expect(definePolicy(parse(clean)).hash).toBe(example.hash);
    expect(compilePolicy(example.document).hash).toBe(example.hash);
    expect(definePolicy(parse(clean.replace("max: 30", "max: 31"))).hash).not.toBe(example.hash);
  });

  test("means the same as people type it", async () => {
    const typed = await loadText(
      clean
        .replace("timeout: 8h", "timeout: 8 hours")
        .replaceAll("USD", "usd")
        .replace("max: 30", 'max: "30.00"')
        .replace("[books.example]", "Books.Example")
        .replaceAll("then: allow", "then: Allow"),
    );
    for (const [tool, args] of [
      ["refund_order", { order: "a", amount: 30 }],
      ["refund_order", { order: "a", amount: 30.01 }],
      ["send_email", { to: "a@books.example", subject: "", text: "" }],
    ]) {
      const { verdict, charges, routing } = run(example, tool, args);
      expect(run(typed, tool, args)).toMatchObject({ verdict, charges, routing });
    }
  });

  test.each([
    ["max: 30", "max: 1,000", "without commas"],
    ["max: 30", "max: 1.000", "thousands mark"],
    ["max: 30", "max: 030", "leading zero"],
    ["max: 30", "max: $30", "no quotes, symbol or grouping"],
    ["max: 30", "max: .inf", "cannot be held"],
    ["max: 30", "max:30", "with a space"],
    ["max: 30", "max: 30, max: 300", "must be unique"],
    ["timeout: 8h", "timeout: 1M", "duration"],
    ["optional: true", "optional: yes", "true or false"],
    ["[books.example]", "[*.books.example]", "in quotes"],
    ["    target: order", "\ttarget: order", "Indent with spaces"],
    ["version: 1", "version:\u00a01", "no-break space"],
    ["    target: order", "\u00a0 \u00a0 target: order", "no-break space"],
    ["version: 1", "```yaml\nversion: 1", "Markdown fence"],
    ["version: 1", "// ours\nversion: 1", "Start a comment with #"],
  ])("with %j as %j names the line and the cause", async (before, after, cause) => {
    const line = clean.slice(0, clean.indexOf(before)).split("\n").length;
    const [first] = await refusal(clean.replace(before, () => after));
    expect(first).toMatch(`policy.yaml:${line}:`);
    expect(first).toContain(cause);
  });

  const bomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`);
  test.each([
    ["nothing", "", "is empty"],
    ["a list", "- a", "A policy is a map"],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le"), "UTF-8"],
    ["two documents", `${clean}---\n${clean}`, "several documents"],
    ["a cycle", "version: 1\ntools: &t { a: *t }", "not plain data"],
    ["an alias bomb", ["a0: &a0 [1]", ...bomb].join("\n"), "alias"],
    ["deep nesting", `tools: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, "nested"],
    ["more than 4 MiB", `${clean}#${"x".repeat(4 * 1024 * 1024)}`, "4 MiB"],
  ])("holding %s is refused", async (_, text, cause) => {
    expect((await refusal(text))[0]).toContain(cause);
  });

  test("gets every mistake at once, each at its line and column", async () => {
    const text = "version: 1\ntools:\n  a: { class: raed }\n  b:\n    class: read\n    sumary: x\n";
    expect(await refusal(text)).toEqual([
      'policy.yaml:3:15 There is no class "raed". Did you mean "read"?',
      'policy.yaml:6:5 Unknown key "sumary". Did you mean "summary"?',
    ]);
  });
});

describe("a tool list file", () => {
  const policy = "version: 1\nschemas: tools.json\ntools:\n  t: { class: read }\n";

  test("is inlined and protected, and may bound a 64-bit integer", async () => {
    const schema = '{"properties": {"n": {"type": "integer", "maximum": 9223372036854775807}}}';
    const loaded = await loadText(policy, {
      "tools.json": `[{"name":"t","parameters":${schema}}]`,
    });
    expect(loaded.files.map((file) => basename(file))).toEqual(["policy.yaml", "tools.json"]);
    const stored = compilePolicy(loaded.document);
    expect(run(stored, "t", { n: 1 }).verdict).toBe("allow");
    expect(run(stored, "t", { n: 1.5 }).verdict).toBe("block");
  });

  test("has its mistakes placed in itself", async () => {
    expect(await refusal(policy, { "tools.json": '[\n  {"parameters": {}}\n]' })).toEqual([
      expect.stringContaining("tools.json:2:3 This tool has no name."),
    ]);
  });

  test("that is missing is reported where the policy names it", async () => {
    expect((await refusal(policy))[0]).toMatch(/^policy.yaml:2:1 .*tools.json: There is no such/);
  });
});

const shared = "../shared/policies";
describe.skipIf(!existsSync(shared))(`the policies in ${shared} (skipped if absent)`, () => {
  test("all load as written", async () => {
    const names = readdirSync(shared);
    expect(names.length).toBeGreaterThan(0);
    for (const name of names) expect((await loadPolicy(`${shared}/${name}`)).warnings).toEqual([]);
  });

  test("the retail policy allows 374 of the public calls and asks for 176", async () => {
    const retail = await loadPolicy(`${shared}/retail.yaml`);
    const lines = readFileSync("../shared/data/tau2-retail/calls.jsonl", "utf8").trim().split("\n");
    const counts = { allow: 0, ask: 0, block: 0 };
    for (const { tool, args } of lines.map((line) => JSON.parse(line))) {
      counts[run(retail, tool, args).verdict]++;
    }
    expect(counts).toEqual({ allow: 374, ask: 176, block: 0 });
  });
});

test("the policy that opens the reference loads and decides as it reads", async () => {
  const [, text] = /```yaml\n(.*?)```/s.exec(readFileSync("docs/policy.md", "utf8"));
  const policy = await loadText(text);
  const verdicts = [30, 31].map(
    (amount) => run(policy, "refund_order", { order: "a", amount }).verdict,
  );
  expect(verdicts).toEqual(["allow", "ask"]);
  expect(policy.warnings).toEqual([]);
});
