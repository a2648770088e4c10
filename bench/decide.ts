import type { JsonObject } from "../src/json/value.ts";
import type { Call } from "../src/policy/call.ts";
import type { Verdict } from "../src/policy/decision.ts";
import type { ToolDocument } from "../src/policy/read/document.ts";
import { DIST } from "./serve.ts";

// The build, since running the source names each closure as it is made.
const built = (path: string) => import(`${DIST}/${path}.js`);
const { definePolicy }: typeof import("../src/files/load-policy.ts") =
  await built("files/load-policy");
const { assess }: typeof import("../src/policy/decide/assess.ts") =
  await built("policy/decide/assess");
const { decide }: typeof import("../src/policy/decide/decide.ts") =
  await built("policy/decide/decide");

/** Five kinds of tool, each with calls and the decision that each must get. */
const kinds: Record<string, [ToolDocument, ...[JsonObject, Verdict][]]> = {
  search: [
    {
      class: "read",
      schema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    },
    [{ query: "late delivery" }, "allow"],
    [{ query: 7 }, "block"],
  ],
  refund: [
    {
      class: "money",
      args: { order: "string", amount: { type: "money", currency: "USD" } },
      target: "order",
      budgets: ["payout"],
      rules: [
        { if: { amount: { max: 50 } }, then: "allow", budgets: ["small", "perOrder"] },
        { if: { amount: { above: 5000 } }, then: "ask", quorum: 2 },
        { if: { confidence: { below: 0.6 } }, then: "ask" },
      ],
    },
    [{ order: "A-1001", amount: 18.5 }, "allow"],
    [{ order: "A-1002", amount: 432.18 }, "ask"],
  ],
  email: [
    {
      class: "write-external",
      args: { to: "email", cc: { type: "email", optional: true }, text: "string" },
      target: "to",
      rules: [
        { if: { recipients: { domains: ["books.example"] } }, then: "allow", budgets: ["calls"] },
      ],
    },
    [{ to: "ana@books.example", cc: "rui@books.example", text: "Done." }, "allow"],
    [{ to: "reader@mail.example", text: "It is on its way." }, "ask"],
  ],
  shell: [
    {
      class: "production",
      args: { command: "shell" },
      rules: [
        {
          if: { "args.command": { commands: ["git status", "ls *"] } },
          then: "allow",
          budgets: ["calls"],
        },
      ],
    },
    [{ command: "ls -l src" }, "allow"],
    [{ command: "ls; rm notes" }, "ask"],
  ],
  erase: [
    {
      class: "destructive",
      args: { table: "string", ids: "list" },
      target: "table",
      rules: [{ if: { cel: "args.table.startsWith('ledger_')" }, then: "block" }],
    },
    [{ table: "carts", ids: [1, 2, 3] }, "ask"],
    [{ table: "ledger_2026", ids: [1] }, "block"],
  ],
};

/**
 * Microseconds for one `assess` and `decide` under a policy of 50 tools: the median of 15 rounds,
 * each of 10,000 calls spread evenly over schema, money, email, shell and CEL tools.
 */
export function measureDecide(): number {
  const tools: Record<string, ToolDocument> = {};
  const cases: [Call, Verdict][] = [];
  for (const [kind, [tool, ...calls]] of Object.entries(kinds)) {
    for (let copy = 0; copy < 10; copy++) {
      const name = `${kind}_${copy}`;
      tools[name] = { ...tool, approvers: "lead" };
      for (const [args, verdict] of calls) {
        const caller = { tenant: "shop", agent: "desk", userRoles: [], attested: true };
        cases.push([{ ...caller, tool: name, args, protectedPaths: [] }, verdict]);
      }
    }
  }
  const daily = { currency: "USD", window: "24h" } as const;
  const policy = definePolicy({
    version: 1,
    budgets: {
      calls: { calls: 100, per: "agent", window: "1h" },
      small: { ...daily, amount: 500, per: "agent" },
      perOrder: { ...daily, amount: 50, per: "target" },
      payout: { ...daily, amount: 20_000, per: "tenant", exceeded: "block" },
    },
    tools,
  });

  const unused = () => 0;
  const passes = 100;
  const round = () => {
    const start = performance.now();
    for (let pass = 0; pass < passes; pass++) {
      for (const [call, expected] of cases) {
        const { verdict } = decide(assess(policy, call), unused);
        if (verdict !== expected) throw new Error(`${call.tool} got ${verdict}, not ${expected}`);
      }
    }
    return ((performance.now() - start) * 1000) / (passes * cases.length);
  };
  const warmUp = 5;
  const rounds = Array.from({ length: warmUp + 15 }, round).slice(warmUp);
  return rounds.sort((a, b) => a - b)[7] ?? Number.NaN;
}
