import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { run } from "../../src/cli/program.ts";
import { examplePath, folderWith } from "./setup.ts";

async function askfirst(...words) {
  const streams = { stdout: "", stderr: "" };
  const spies = Object.keys(streams).map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text) => {
      streams[name] += text;
      return true;
    }),
  );
  try {
    await run(["--policy", examplePath, "policy", ...words]);
    return { ...streams, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

const fileWith = (tool) => join(folderWith({ p: `version: 1\ntools:\n  ${tool}\n` }), "p");

describe("policy check", () => {
  test("passes a sound policy", async () => {
    const { code, stdout } = await askfirst("check");
    expect([code, stdout]).toEqual([0, `${examplePath} is valid: 11 tools, 7 rules, 6 budgets.\n`]);
  });

  test("fails with the file, line, column and fix", async () => {
    const file = fileWith("t: { class: raed }");
    const [message, fix] = ['There is no class "raed".', 'Did you mean "read"?'];
    const { code, stdout } = await askfirst("check", file);
    expect(code).toBe(1);
    expect(stdout).toContain(`${file}:3:15: error: ${message}\n  ${fix}\n`);
    expect(JSON.parse((await askfirst("check", file, "--json")).stdout)).toEqual({
      ok: false,
      file,
      problems: [
        { severity: "error", file, line: 3, column: 15, path: "tools.t.class", message, fix },
      ],
    });
  });

  test("fails on a warning only with --strict", async () => {
    const file = fileWith("delete_user: { class: read }");
    const warned = { code: 0, stdout: expect.stringContaining(":3:18: warning:") };
    expect(await askfirst("check", file)).toMatchObject(warned);
    expect((await askfirst("check", file, "--strict")).code).toBe(1);
  });

  test("takes a missing file as bad input", async () => {
    expect((await askfirst("check", "no-such.yaml")).code).toBe(2);
  });

  test("sends no escape from the file to the terminal", async () => {
    const { stdout } = await askfirst("check", fileWith('t: { class: "\\e[2J" }'));
    expect(stdout).toContain("\\u{1B}[2J");
  });
});

describe("policy explain", () => {
  const refund = (amount) => ["refund_order", JSON.stringify({ order: "A-1", amount })];
  const diagnose = ["run_diagnostic", '{"command": "ls"}'];

  test("gives the decision, its reason, the approvers, each rule and the budgets", async () => {
    const { code, stdout } = await askfirst("explain", ...refund(2500));
    expect(code).toBe(0);
    expect(stdout).toMatch(/^ASK {2}Refund \$2,500.00 on order A-1\nRule large-refund /);
    expect(stdout).toContain("2 of accounts, within 8 hours");
    expect(stdout).toMatch(/goodwill: allow if amount max 30 USD\n +no match/);
    expect(stdout).toContain("daily-payout (cap): $2,500.00 of $15,000.00 per tenant");
  });

  test.each([
    [refund(20), { decision: "allow", reason: { rule: "goodwill" } }],
    [[...refund(20), "--confidence", "0.2"], { decision: "ask", reason: { rule: "unsure" } }],
    [[...refund(20), "--facts", '{"disputed": true}'], { decision: "block" }],
    [[...refund(99), "--tenant", "livraria"], { routing: { seats: [{ role: "tesouraria" }] } }],
    [diagnose, { decision: "ask", rules: [{ unmet: ["user.roles has engineer"] }] }],
    [[...diagnose, "--roles", "a,engineer"], { decision: "allow", mode: "copilot" }],
    [[...diagnose, "--roles", "engineer", "--unattested"], { rules: [{ match: "unverified" }] }],
    [["other"], { decision: "block", reason: { code: "undeclared_tool" } }],
  ])("%j --json", async (words, expected) => {
    const { stdout } = await askfirst("explain", ...words, "--json");
    expect(JSON.parse(stdout)).toMatchObject(expected);
  });

  test("protects the policy file, as the gate does", async () => {
    const file = fileWith("t: { class: read, args: { file: path } }");
    const { stdout } = await askfirst("explain", "t", JSON.stringify({ file }), "--policy", file);
    expect(stdout).toMatch(/^BLOCK .*\n.*the gate's own policy/);
  });

  test.each([
    [["find_order", "{a:1}"], "single quotes"],
    [["find_order", '{"a":1,"a":2}'], "duplicate key"],
    [["find_order", "--facts", "[]"], "JSON object"],
    [["find_order", "--confidence", "60"], "from 0 to 1"],
  ])("refuses %j", async (words, cause) => {
    const refused = { code: 2, stdout: "", stderr: expect.stringContaining(cause) };
    expect(await askfirst("explain", ...words)).toEqual(refused);
  });
});
