import { randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { exportLine } from "../../src/audit/export-line.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { wholeOf } from "../../src/gate/privacy/disclosure.ts";
import { definePolicy } from "../../src/index.ts";
import { readEntries, readTenants } from "../../src/store/audit-log.ts";
import { testGate } from "../../src/testing/index.ts";

const usd = { type: "money", currency: "USD" };
const small = { if: { amount: { max: 50 } }, then: "allow", budgets: ["small", "per-customer"] };
const large = { if: { amount: { above: 5000 } }, then: "ask", quorum: 2 };

const document = {
  version: 1,
  classes: {
    money: {
      approvers: "finance",
      escalate: { after: "1h", to: "finance-lead" },
      standing: { until: "8h", calls: 100, amount: 1000 },
    },
    "write-external": { approvers: "support" },
    production: { approvers: "ops" },
    destructive: { approvers: "ops" },
    legal: { approvers: "legal", mode: "suggest" },
  },
  tenants: { loja: { locale: "pt-BR", timeZone: "America/Sao_Paulo" } },
  budgets: {
    small: { amount: 500, currency: "USD", per: "agent", window: "24h" },
    "per-customer": { amount: 50, currency: "USD", per: "target", window: "24h" },
    total: { amount: 20000, currency: "USD", per: "tenant", window: "24h", exceeded: "block" },
    restarts: { calls: 5, per: "agent", window: "1h" },
  },
  tools: {
    search: { class: "read" },
    refund: {
      class: "money",
      args: { customer: "string", amount: usd, note: { type: "string", optional: true } },
      facts: { owner: { type: "string", optional: true } },
      target: "customer",
      budgets: ["total"],
      summary: {
        en: "Refund {amount} to {customer}",
        "pt-BR": "Reembolsar {amount} para {customer}",
      },
      rules: [small, large],
    },
    credit: {
      class: "money",
      args: { customer: "string", amount: usd },
      target: "customer",
      budgets: ["total"],
      rules: [small],
    },
    email: {
      class: "write-external",
      args: { to: "email", body: { type: "string", personal: true } },
      target: "to",
    },
    set_password: {
      class: "production",
      args: { account: "string", password: { type: "string", secret: true } },
      target: "account",
    },
    restart: {
      class: "production",
      args: { service: "string" },
      rules: [
        {
          if: { "args.service": { in: ["cache"] } },
          then: "allow",
          mode: "copilot",
          budgets: ["restarts"],
        },
      ],
    },
    remove_file: { class: "destructive", args: { path: "path" }, target: "path" },
    file_report: { class: "legal", args: { text: "string" } },
  },
};

/** The tests' own policy, after `change` has altered a copy of it. */
export function deskPolicy(change = (_document) => {}) {
  const copy = JSON.parse(JSON.stringify(document));
  change(copy);
  return definePolicy(copy);
}

/** An export or, with no options, the whole log as the store has it, but for `action.details`. */
export async function logOf(gate, options = undefined) {
  const entries = [];
  const lines = options ? gate.audit.export(options) : storedLines(gate);
  for await (const line of lines) entries.push(JSON.parse(line));
  return entries;
}

async function* storedLines(gate) {
  const { database } = coreOf(gate);
  for (const tenant of await readTenants(database)) {
    for await (const entry of readEntries(database, tenant)) {
      const isDetails = entry.event === "action.details" && entry.payload !== null;
      yield exportLine(entry, isDetails ? "withheld" : wholeOf(entry));
    }
  }
}

/** A gate with an agent, an executor and two approvers. Every test ends by verifying its log. */
export async function openDesk(options = {}) {
  const { verify = true, ...rest } = options;
  const gate = await testGate({ policy: deskPolicy(), ...rest });
  onTestFinished(async () => {
    const report = verify && (await gate.audit.verify().finally(() => gate.close()));
    if (report) expect(report).toMatchObject({ ok: true });
    await gate.close();
  });
  const bot = gate.agent("bot");
  const executor = gate.executor();
  const [ana, ben] = await Promise.all([
    gate.person("ana@example.com", ["finance", "support", "ops", "legal"]),
    gate.person("ben@example.com", ["finance"]),
  ]);
  const propose = (tool, args, { as = bot, key = randomUUID(), ...more } = {}) =>
    as.propose({ tool, args, ...more }, key);
  return {
    gate,
    bot,
    executor,
    ana,
    ben,
    admin: gate.admin(),
    propose,
    refund: (amount, customer = "c_1", more = undefined) =>
      propose("refund", { customer, amount }, more),
    approve: (action, who = ana) => who.approve(action.id, { revision: action.revision }),
    reject: (action, more = {}) => ana.reject(action.id, { revision: action.revision, ...more }),
    edit: (action, args, who = ana) => who.edit(action.id, { revision: action.revision, args }),
    claim: (action, attempt = "first") => executor.claim(action.id, { attempt }),
    report: (action, outcome, result = undefined) =>
      executor.report(action.id, { attempt: "first", outcome, result }),
    stateOf: async (action) => (await bot.get(action.id)).state,
  };
}

export function refusal(promise) {
  return promise.then(
    () => "not refused",
    (error) => error.code ?? error,
  );
}
