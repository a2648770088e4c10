// Writes stored/VERSION: a store, its keys and its log as this version leaves them, and what this
// version reads from them. A released version's folder is never made again.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { states } from "../../src/actions/state.ts";
import { definePolicy } from "../../src/index.ts";
import { fakeClock, testGate } from "../../src/testing/index.ts";
import { linesOf, readAll } from "./stored-contents.ts";

const root = join(import.meta.dirname, "../..");
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const folder = join(import.meta.dirname, "stored", version);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });

const policy = definePolicy({
  version: 1,
  classes: {
    money: { approvers: "finance", standing: { until: "8h", calls: 10, amount: 1000 } },
    legal: { approvers: "finance", mode: "suggest" },
  },
  tenants: { loja: { locale: "pt-BR", timeZone: "America/Sao_Paulo" } },
  appeals: { approvers: "finance", within: "15d" },
  administration: { approvers: "finance" },
  budgets: {
    small: { amount: 100, currency: "USD", per: "agent", window: "24h" },
    mails: { calls: 10, per: "agent", window: "24h" },
  },
  tools: {
    file_report: { class: "legal", args: { text: "string" } },
    purge: { class: "destructive", approvers: "finance", observe: true },
    mail: {
      class: "write-external",
      approvers: "finance",
      args: { to: "email" },
      rules: [{ if: { recipients: { from: ["user"] } }, then: "allow", budgets: ["mails"] }],
    },
    refund: {
      class: "money",
      args: {
        customer: "string",
        amount: { type: "money", currency: "USD" },
        note: { type: "string", optional: true, personal: true },
        pin: { type: "string", optional: true, secret: true },
      },
      target: "customer",
      summary: "Refund {amount} to {customer}",
      rules: [
        { if: { amount: { max: 50 } }, then: "allow", budgets: ["small"] },
        { if: { amount: { above: 1000 } }, then: "ask", quorum: 2 },
        { if: { amount: { above: 9000 } }, then: "block" },
      ],
    },
  },
});

const clock = fakeClock("2026-01-05T09:00:00Z");
const gate = await testGate({ policy, clock, data: join(folder, "data") });
const [bot, executor, admin] = [gate.agent("bot"), gate.executor(), gate.admin()];
const ana = await gate.person("ana@example.com", ["finance"]);
await admin.addPerson({ email: "ben@example.com", roles: ["finance"] });
const token = await gate.token("ben@example.com");
const { key } = await admin.createKey({ name: "remote", roles: ["agent"] });

const ids = {};
/** `name` is the customer, the idempotency key, and how the test finds the action. */
async function refund(name, amount, more = {}, agent = bot) {
  const args = { customer: name, amount, ...more };
  ids[name] = (await agent.propose({ tool: "refund", args }, name)).id;
  return ids[name];
}
const first = { revision: 1 };
const approve = async (id) => (await ana.approve(id, first)).id;
async function run(id, outcome, result) {
  await executor.claim(id, { attempt: "first" });
  if (outcome) await executor.report(id, { attempt: "first", outcome, result });
}

await refund("expired", 200);
await gate.advance("5h");
await run(await refund("charged", 45), "succeeded", { receipt: "r_1" });
await run(await refund("erased", 45, { note: "Maria, Rua das Flores 7" }), "succeeded");
await gate.erase({ subject: "erased" });
await ana.edit(await refund("edited", 400), {
  ...first,
  args: { customer: "edited", amount: 300 },
});
await run(ids.edited, "succeeded", { receipt: "r_2" });
await run(await approve(await refund("failed", 200)), "failed");
await run(await approve(await refund("unknown", 200)), "unknown");
await run(await approve(await refund("running", 200)));
await approve(await refund("approved", 200, { note: "Cobrança dupla 🙂", pin: "4711" }));
await approve(await refund("pending", 2000));
await ana.reject(await refund("rejected", 200), { ...first, reason: "Refunded last week." });
await bot.cancel(await refund("cancelled", 200));
await bot.fileAppeal(await refund("appealed", 9500), { requester: "appealed", reason: "Twice." });
await bot.fileAppeal(await refund("answered", 9500), { requester: "answered" });
await ana.answerAppeal(ids.answered, { outcome: "upheld", reason: "Finance pays these by hand." });
const report = await bot.propose({ tool: "file_report", args: { text: "Q4" } }, "handled");
await ana.markDone(report.id, first);
await refund("loja", 200, {}, gate.agent("bot", { tenant: "loja" }));
const standing = { for: "agent", until: "8h", calls: 5, amount: 250 };
await ana.approve(await refund("standing", 200), { ...first, standing });
await bot.propose({ tool: "refund", args: { customer: "standing", amount: 100 } }, "covered");
await bot.tell({ run: "told", request: "Write to bia@example.com." });
await run((await bot.propose({ tool: "purge", args: {} }, "observed")).id, "succeeded");
const author = await gate.person("cy@example.com", ["admin"]);
ids.change = (await author.addPerson({ email: "di@example.com", roles: ["finance"] })).pending.id;
await admin.freeze({ agent: "frozen", reason: "Under review." });

const contents = await readAll(gate);
const reached = new Set(contents.default.actions.map(({ state }) => state));
assert.deepEqual(
  states.filter((state) => !reached.has(state)),
  [],
);
const tenants = await gate.audit.tenants();
const save = (name, lines) => writeFileSync(join(folder, name), `${lines.join("\n")}\n`);
save("audit.jsonl", await linesOf(gate.audit.export({ personal: true })));
save("checkpoints.txt", await Promise.all(tenants.map((tenant) => gate.audit.checkpoint(tenant))));
save("jwks.json", [JSON.stringify(gate.jwks())]);
save("evidence.jsonl", await linesOf(gate.evidence({ subject: "appealed" })));
save("expected.json", [JSON.stringify({ now: clock.now(), token, key, ids, contents }, null, 2)]);
await gate.close();
rmSync(join(folder, "data/.gitignore"));
execFileSync("node_modules/.bin/biome", ["format", "--write", folder], { cwd: root });
