import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadPolicy, openGate } from "../../src/index.ts";
import { askfirst, enterEmptyFolder, json, ok } from "../cli/shell.ts";
import { inRepository } from "../mcp/setup.ts";

/** Observes the calls, drafts, backtests and enforces. Gives the draft, and each enforced outcome. */
async function adopt(calls) {
  enterEmptyFolder();
  await ok("init --observe --email ana@shop.example");
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const gate = await openGate({ policy: "askfirst.yaml" });
  onTestFinished(() => gate.close());
  expect(warn.mock.calls[0][0]).toMatch(/Not enforced/);
  const send = (to) => {
    const agent = to.agent("bot");
    return Promise.all(
      calls.map(({ tool, args, run }) => agent.guard(tool, () => "done")(args, { run })),
    );
  };
  const observed = await send(gate);
  expect(new Set(observed.map((each) => `${each.state} ${each.decision}`))).toEqual(
    new Set(["succeeded observe"]),
  );

  await ok("policy draft --history --out draft.yaml");
  const draft = await loadPolicy("draft.yaml");
  expect(draft.warnings).toEqual([]);
  const predicted = await json("policy backtest --history --policy draft.yaml");
  expect(predicted).toMatchObject({ calls: calls.length, block: 0 });

  await ok("policy apply --policy draft.yaml");
  const enforced = await send(gate);
  const count = (decision) => enforced.filter((each) => each.decision === decision).length;
  expect([count("allow"), count("ask")]).toEqual([predicted.allow, predicted.ask]);
  const exposure = await json("policy exposure draft.yaml");
  expect(exposure.unbounded).toEqual([]);
  return { text: readFileSync("draft.yaml", "utf8"), draft, enforced, predicted };
}

test("a team goes from observing to enforcing, and the draft holds no value of a call", async () => {
  const calls = Array.from({ length: 60 }, (_, n) => {
    const [customer, run] = [`cust_${n}`, `run-${n % 10}`];
    return [
      { run, tool: "get_customer", args: { customer, ...(n % 2 && { fields: ["zebra"] }) } },
      { run, tool: "issue_refund", args: { customer, amount: n < 50 ? 11.25 + n / 4 : 917 } },
      { run, tool: "send_money", args: { recipient: `iban_${n}`, amount: 7 } },
      {
        run: "loop",
        tool: "add_note",
        args: { customer, text: n ? "zebra" : 1, api_key: n, by: { zebra: { token: "t" } } },
      },
    ];
  }).flat();
  const { text, draft, enforced } = await adopt(calls);
  expect(text).not.toMatch(/cust_|iban_|zebra|11\.25|917/);
  expect(text).toMatch(/Asks a day: \d+/);
  expect(text).toMatch(/Exposure, unattended in 24 hours: money 1,000 USD; writes 50/);
  expect(draft.document.tools.issue_refund).toMatchObject({
    class: "money",
    target: "customer",
    args: { amount: { type: "money", personal: true } },
    rules: [{ if: { amount: { max: 20 } } }],
  });
  expect(draft.document.tools.add_note.args).toMatchObject({
    text: { type: "any", personal: true },
    api_key: { secret: true },
    by: { secret: true },
  });
  const alone = enforced.filter(({ decision }) => decision === "allow").map(({ tool }) => tool);
  expect(new Set(alone)).toEqual(new Set(["get_customer", "issue_refund"]));

  const report = await json("report");
  expect(report.total).toMatchObject({
    observed: calls.length,
    allowed: alone.length,
    approved: 0,
  });
  expect((await askfirst("policy diff askfirst.yaml draft.yaml")).code).toBe(0);
  expect((await askfirst("policy diff draft.yaml askfirst.yaml")).code).toBe(1);
  for (const command of ["check", "exposure", "diff draft.yaml askfirst.yaml"]) {
    expect((await askfirst(`policy ${command}`)).stdout).toContain("Not enforced");
  }
});

test("an argument that held SQL gets that type, and its tool is no read", async () => {
  const { draft } = await adopt([
    { tool: "search_db", args: { q: "select * from orders where id = 7" } },
    { tool: "search_help", args: { q: "select all" } },
  ]);
  expect(draft.document.tools).toMatchObject({
    search_db: { class: "unplaced", args: { q: { type: "sql" } } },
    search_help: { class: "read", args: { q: { type: "string" } } },
  });
});

const airline = inRepository("../shared/data/tau-airline/calls.jsonl");

test.skipIf(!existsSync(airline))(
  "tau-airline goes the same way (skipped without ../shared)",
  async () => {
    const calls = readFileSync(airline, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(calls).toHaveLength(1164);
    const { enforced, predicted } = await adopt(calls);
    const writes = enforced.filter(({ tool }) => /^(?:book|cancel|update|send)_/.test(tool));
    expect(writes).toHaveLength(250);
    // Too few bookings are small, and the other writes move money that their arguments do not state.
    expect(new Set(writes.map(({ decision }) => decision))).toEqual(new Set(["ask"]));
    expect(predicted.ask).toBeLessThan(300);
  },
);

test("init drafts from a module that exports a framework's tools", async () => {
  enterEmptyFolder();
  symlinkSync(inRepository("node_modules"), "node_modules");
  writeFileSync(
    "tools.mjs",
    `import { tool } from "ai";
    import { tool as langchain } from "@langchain/core/tools";
    import { tool as openai } from "@openai/agents-core";
    import { z } from "zod";
    const schema = z.object({ customer: z.string(), amount: z.number() });
    export const refundTool = tool({ description: "Refunds", inputSchema: schema });
    export const tools = { issue_refund: refundTool };
    export const pay = langchain(() => "", { name: "pay_bill", description: "Pays", schema });
    export default [openai({ name: "charge_card", description: "Charges", parameters: schema, execute() {} })];`,
  );
  await ok("init --from tools.mjs --observe");
  const { document } = await loadPolicy("askfirst.yaml");
  expect(document.observe).toBe(true);
  expect(Object.keys(document.tools).sort()).toEqual(["charge_card", "issue_refund", "pay_bill"]);
  for (const tool of Object.values(document.tools)) expect(tool.args.amount.type).toBe("money");
  writeFileSync("none.mjs", "export const answer = 42;");
  expect((await askfirst("init --from none.mjs --print")).stderr).toMatch(/exports no tools/);
});
