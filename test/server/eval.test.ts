import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { findings } from "../../bench/eval-findings.ts";
import { saved } from "../audit/sample-log.ts";

const evaluate = (...files) =>
  promisify(execFile)(process.execPath, ["--import", "tsx", "bench/eval.ts", ...files]);

const retail = ["../shared/policies/retail.yaml", "../shared/data/tau2-retail/calls.jsonl"];

it.skipIf(!retail.every(existsSync))(
  "takes the 550 retail calls through a real server (skipped without ../shared)",
  async () => {
    const { stdout } = await evaluate(...retail);
    expect(stdout.replace(/ +/g, " ").split("\n")).toEqual(
      expect.arrayContaining([
        "allowed 374",
        "asked 176",
        "blocked 0",
        "run 550",
        "run before approval 0",
        "run twice 0",
        expect.stringMatching(/^exported log verifies/),
      ]),
    );
  },
  300_000,
);

it("exits 2 on a broken call, and names its line", async () => {
  const calls = saved('{"tool":"search"}\n\n{"args":{}}\n');
  await expect(evaluate("examples/policies/support-desk.yaml", calls)).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining("line 3: tool"),
  });
});

const call = {
  line: 7,
  args: { amount: 1 },
  proposed: { id: "a", decision: "ask" },
  ended: { state: "succeeded" },
  resent: "a",
  claimedEarly: false,
  votedAt: 10n,
};
const run = { id: "a", args: { amount: 1 }, at: 11n };

it.each([
  ["nothing", {}, [run]],
  ["run before approval", {}, [{ ...run, at: 9n }]],
  ["run before approval", { claimedEarly: true }, [run]],
  ["run before approval", { proposed: { id: "a", decision: "block" }, votedAt: undefined }, [run]],
  ["run twice", {}, [run, run]],
  ["run twice", { resent: "b" }, [run]],
  ["run with other arguments", {}, [{ ...run, args: { amount: 2 } }]],
  ["run without a valid grant", {}, [{ ...run, grantFault: "expired" }]],
  ["left unfinished", {}, []],
  ["left unfinished", { ended: { state: "unknown" } }, [run]],
])("finds %s (%#)", (name, changed, runs) => {
  const broken = findings([{ ...call, ...changed }], runs).filter(([, lines]) => lines.length > 0);
  expect(broken).toEqual(name === "nothing" ? [] : [[name, [7]]]);
});
