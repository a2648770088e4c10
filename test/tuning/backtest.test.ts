import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluation, tablesOf } from "../../bench/evaluation.ts";
import { Backtest } from "../../src/analysis/backtest/backtest.ts";
import { keyOf, Tally } from "../../src/analysis/backtest/tally.ts";
import { loadPolicy } from "../../src/files/load-policy.ts";
import { readTime } from "../../src/policy/time.ts";
import { openDatabase } from "../../src/store/open.ts";
import { fakeClock, testGate } from "../../src/testing/index.ts";
import { askfirst, enterEmptyFolder, json, ok } from "../cli/shell.ts";
import { onEachStore } from "../support/stores.ts";

const example = resolve("examples/policies/support-desk.yaml");
const shared = resolve("../shared");
const policy = await loadPolicy(example);
const day = 86_400_000;
const refund = (amount, order = "A", more = {}) => ({
  tool: "refund_order",
  args: { order, amount },
  ...more,
});
const linesOf = (calls) => calls.map((call) => JSON.stringify(call)).join("\n");
const rowsOf = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function folderWith(calls) {
  enterEmptyFolder();
  copyFileSync(example, "askfirst.yaml");
  writeFileSync("stricter.yaml", readFileSync(example, "utf8").replace("max: 30", "max: 10"));
  writeFileSync("calls.jsonl", Array.isArray(calls) ? linesOf(calls) : calls);
}

function decisions(calls, options) {
  const backtest = new Backtest(policy, options);
  return calls.map((call) => backtest.add(call).decision).join(" ");
}

describe("budgets", () => {
  test("refill at the very end of the window, and no sooner", () => {
    const calls = [0, 30 * day - 1, 30 * day].map((at) => refund(30, "A", { at }));
    expect(decisions(calls)).toBe("allow ask allow");
  });

  test("keep refilling over thousands of charges", () => {
    const notes = Array.from({ length: 6000 }, (_, at) => ({
      tool: "add_note",
      args: {},
      at: at * 6000,
    }));
    const hour = `${"allow ".repeat(300)}${"ask ".repeat(300)}`;
    expect(decisions(notes)).toBe(hour.repeat(10).trim());
  });

  test("are fresh for each run on request, even when runs interleave", () => {
    const calls = ["a", "b", "a"].map((run) => refund(30, "A", { run }));
    expect(decisions(calls)).toBe("allow ask ask");
    expect(decisions(calls, { perRun: true })).toBe("allow allow ask");
  });

  test("are apart for each tenant", () => {
    expect(decisions(["a", "b"].map((tenant) => refund(30, "A", { tenant })))).toBe("allow allow");
  });

  test("that are caps count an ask as approved, unless it is known to have been declined", () => {
    expect(decisions([refund(9000), refund(9000)])).toBe("ask block");
    expect(decisions([refund(9000, "A", { declined: true }), refund(9000)])).toBe("ask ask");
  });
});

test("a tally keeps 50,000 names apart", () => {
  const tally = new Tally();
  const numbers = Array.from({ length: 50_000 }, (_, number) => number);
  for (const number of [...numbers, ...numbers]) tally.add(keyOf(`c_${number}`), number);
  expect(numbers.filter((number) => tally.get(keyOf(`c_${number}`)) !== 2 * number)).toEqual([]);
  expect([...tally.sums()].length).toBe(50_000);
});

test("made-up tool names share a row past the first hundred", () => {
  const backtest = new Backtest(policy);
  for (let serial = 0; serial < 500; serial++) backtest.add({ tool: `t${serial}`, args: {} });
  const { tools, block } = backtest.report();
  expect([tools.length, tools[0].block, block]).toEqual([101, 400, 500]);
});

test.each([
  ["2026-01-31T14:05:00Z"],
  ["2026-01-31 14:05"],
  ["2026-01-31T11:05:00.000000-03:00"],
  ["2026-01-31 19:35:00 +0530"],
  ["2026-01-31 15:05:00+01"],
  ["31 Jan 2026 14:05"],
  [1769868300],
  ["1769868300000"],
])("the time %s is read", (written) => {
  expect(readTime(written).at).toBe(Date.UTC(2026, 0, 31, 14, 5));
});

describe("the command", () => {
  test("reports by tool, run and day, and what differs", async () => {
    folderWith([
      refund(20, "A", { run: "r1", at: "2026-03-01T10:00:00Z" }),
      refund(90, "B", { run: "r1", at: "2026-03-01T11:00:00Z" }),
      { tool: "nope", run: 2, at: "2026-03-04T10:00:00Z" },
    ]);
    expect(
      await json("--policy stricter.yaml policy backtest calls.jsonl --against askfirst.yaml"),
    ).toEqual({
      calls: 3,
      allow: 0,
      ask: 2,
      block: 1,
      tools: [
        { tool: "refund_order", allow: 0, ask: 2, block: 0, reasons: { score: 2 } },
        { tool: "nope", allow: 0, ask: 0, block: 1, reasons: { undeclared_tool: 1 } },
      ],
      asksPerRun: { runs: 2, runsThatAsk: 1, mean: 1, most: 2 },
      asksPerDay: { days: 4, mean: 0.5, most: 2, byDay: { "2026-03-01": 2, "2026-03-04": 0 } },
      differences: [{ tool: "refund_order", from: "allow", to: "ask", calls: 1, examples: [1] }],
      undated: 0,
      outOfOrder: 0,
    });
    expect(existsSync(".askfirst")).toBe(false);
  });

  test("--each counts blank lines, and reads a file as Windows saves it", async () => {
    folderWith(`\ufeff${linesOf([refund(20)])}\r\n\r\n${linesOf([refund(20)])}\r\n`);
    expect(rowsOf(await ok("policy backtest calls.jsonl --each"))).toEqual([
      { line: 1, tool: "refund_order", decision: "allow", code: "rule" },
      { line: 3, tool: "refund_order", decision: "ask", code: "allowance_exceeded" },
    ]);
  });

  test("--each loses no line between batches", async () => {
    folderWith(
      Array.from({ length: 2000 }, () => ({ tool: "find_order", args: { q: "é".repeat(50) } })),
    );
    const lines = rowsOf(await ok("policy backtest calls.jsonl --each")).map(({ line }) => line);
    expect(lines).toEqual(Array.from({ length: 2000 }, (_, index) => index + 1));
  });

  test.each(
    [
      ['{"tool": "x"', "Invalid JSON"],
      ['{"tool": "x", "tool": "y"}', "duplicate key"],
      ['{"args": {}}', "tool: must be the tool's name"],
      ['{"tool": "x", "arguments": {}}', 'it has "arguments" but no "args"'],
      ['{"tool": "x", "at": "01/02/2026"}', "could be 2026-02-01 or 2026-01-02"],
      ['{"tool": "x", "at": "2026-02-30"}', "is no day of the calendar"],
      ['[{"tool": "x"}]', "one whole call a line"],
      ['{"tool": "x"}\r{"tool": "y"}', "CR alone"],
      [`{"tool": "${"x".repeat(4 * 1024 * 1024)}"}`, "4 MiB"],
    ].map(([line, message]) => [message, line]),
  )("names a bad line: %s", async (message, line) => {
    folderWith(`${linesOf([refund(1)])}\n${line}\n`);
    const { code, stdout, stderr } = await askfirst("policy backtest calls.jsonl --each");
    expect([code, rowsOf(stdout).length]).toEqual([2, 1]);
    expect(stderr).toContain("calls.jsonl, line 2: ");
    expect(stderr).toContain(message);
  });

  test("says when calls are out of order, or budgets never had time to refill", async () => {
    folderWith(["2026-03-02", "2026-03-01", undefined].map((at) => refund(30, "A", { at })));
    const { stderr } = await askfirst("policy backtest calls.jsonl");
    expect(stderr).toContain("Out of order: 1 call");
    expect(stderr).toContain("Budgets ran out");
  });

  test("shows a tool's name as text", async () => {
    folderWith([{ tool: "x\u001b[2J\u202e" }]);
    for (const flags of ["", " --each", " --json"]) {
      expect(await ok(`policy backtest calls.jsonl${flags}`)).toContain("x\\u001b[2J\\u202e");
    }
  });

  test.each(["calls.jsonl", "missing.jsonl", "--history", "calls.jsonl --history"])(
    "with nothing to replay in %s is bad input",
    async (words) => {
      folderWith("\n");
      expect((await askfirst(`policy backtest ${words}`)).code).toBe(2);
    },
  );
});

onEachStore((newStore) => {
  test("the gate's history is replayed as proposed, compared with the active policy and left alone", async () => {
    folderWith([]);
    const { data, database } = await newStore();
    const gate = await testGate({ policy, data, database, clock: fakeClock("2026-03-01") });
    const agent = gate.agent("bot");
    const ana = await gate.person("ana@books.example", ["accounts", "engineer"]);
    const small = await agent.propose(refund(20), "small");
    const edited = await agent.propose(refund(90, "B"), "edited");
    await ana.edit(edited.id, { revision: 1, args: { order: "B", amount: 5 } });
    await agent.propose(
      { tool: "run_diagnostic", args: { command: "ls" }, user: "ana@books.example" },
      "ls",
    );
    await agent.propose(refund(1, "erased"), "erased");
    await gate.advance("2d");
    await gate.erase({ subject: "erased" });
    const other = gate.agent("bot", { tenant: "other" });
    await Promise.all(
      Array.from({ length: 250 }, (_, n) => other.propose({ tool: "find_order" }, `${n}`)),
    );
    await agent.propose(refund(90, "C"), "left pending past its deadline");
    const countEntries = async () => {
      const store = await openDatabase(data, database);
      return store.all("SELECT seq FROM tenants ORDER BY tenant").finally(() => store.close());
    };
    await gate.close();

    const before = await countEntries();
    const where = ["--data", data, ...(database ? ["--database", database] : [])];
    const replay = (flags) =>
      json(`--policy stricter.yaml policy backtest --history${flags}`, ...where);
    expect(await replay("")).toMatchObject({
      calls: 254,
      ask: 3,
      differences: [{ from: "allow", to: "ask", calls: 1, examples: [small.id] }],
    });
    expect((await replay(" --tenant default")).calls).toBe(4);
    expect((await replay(" --since 2026-03-02")).calls).toBe(251);
    for (const [flags, message] of [
      ["--tenant othre", 'The log has no tenant "othre".'],
      ["--since 3m", "could be months or minutes"],
    ]) {
      const { code, stderr } = await askfirst(`policy backtest --history ${flags}`, ...where);
      expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    }
    expect(await countEntries()).toEqual(before);
  });
});

describe("on public recordings", () => {
  test("the retail policy gives the counts that it states", async ({ skip }) => {
    skip(!existsSync(`${shared}/data`), "../shared/data is absent");
    enterEmptyFolder();
    const report = await json(
      "policy backtest",
      `${shared}/data/tau2-retail/calls.jsonl`,
      "--policy",
      `${shared}/policies/retail.yaml`,
    );
    expect(report).toMatchObject({ allow: 374, ask: 176, block: 0 });
  });

  test("the evaluation's tables are those that the script prints", async ({ skip }) => {
    skip(!existsSync(`${shared}/data`), "../shared/data is absent");
    const page = readFileSync("docs/evaluation.md", "utf8");
    for (const table of tablesOf(await evaluation(`${shared}/data`))) expect(page).toContain(table);
  });
});
