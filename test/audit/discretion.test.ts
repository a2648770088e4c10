import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readEntry, searchLog } from "../../src/gate/console/audit.ts";
import { budgetUse } from "../../src/gate/console/budgets.ts";
import { policyTable } from "../../src/gate/console/policy.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { ok } from "../cli/shell.ts";
import { deskPolicy, logOf, openDesk } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";

const ALWAYS = { since: new Date(0), until: new Date("2999-01-01") };

async function packOf(gate, input) {
  const lines = [];
  for await (const line of gate.evidence(input)) lines.push(line);
  const [pack, keys] = ["pack.jsonl", "keys.json"].map((name) => join(scratchFolder(), name));
  writeFileSync(pack, lines.join("\n"));
  writeFileSync(keys, JSON.stringify(gate.jwks()));
  return { text: lines.join("\n"), shown: await ok("evidence show", pack, "--keys", keys) };
}

const sharedPolicy = deskPolicy((document) => {
  document.appeals = { approvers: "legal", within: "15d" };
  document.tenants["zq-rival"] = { classes: { money: { approvers: "zq-team" } } };
  document.budgets["zq-deal"] = { amount: 777.77, currency: "USD", per: "agent", window: "24h" };
  document.tools.refund.rules.push(
    {
      if: { tenant: { equals: "zq-rival" }, amount: { max: 333.33 } },
      then: "allow",
      budgets: ["zq-deal"],
    },
    { name: "zq-rule", if: { cel: "tenant == 'zq-rival' && amount > 555.55" }, then: "block" },
    { if: { tenant: { in: ["default", "zq-rival"] }, amount: { above: 9000 } }, then: "block" },
    { if: { cel: "tenant != 'zq-rival' && amount == 13.0" }, then: "block" },
  );
});

onEachStore((newStore) => {
  test("a tenant reads nothing of another's name, rules or limits", async () => {
    const { gate, bot, admin, refund } = await openDesk({
      ...(await newStore()),
      policy: sharedPolicy,
    });
    const blocked = [await refund(9500), await refund(13)];
    const told = await gate.admin({ tenant: blocked[0].tenant }).get(blocked[0].id);
    expect(told.reason.message).toContain("amount above 9000");
    const seen = [blocked];
    for (const { id } of blocked) {
      await bot.fileAppeal(id, { requester: "c_1", reason: "Why?" });
      seen.push(await admin.getAppeal(id), await admin.getAppeal(id, { locale: "pt-BR" }));
    }
    const [core, actor] = [coreOf(gate), operator("default", "console")];
    const packs = [{ subject: "c_1" }, ALWAYS, { ...ALWAYS, personal: true }];
    for (const input of packs) {
      const pack = await packOf(gate, input);
      expect(pack.shown).toContain("Rule refund#5: block the call when the amount is more than");
      seen.push(pack);
    }
    seen.push(
      await logOf(gate, { tenant: "default" }),
      await logOf(gate, { tenant: "default", personal: true }),
      await policyTable(core, actor),
      await budgetUse(core, actor),
      await readEntry(core, actor, 1),
    );
    expect(JSON.stringify(seen)).not.toMatch(
      /zq-(rival|team|deal|rule)|777[.,]77|333[.,]33|555[.,]55/,
    );
    expect((await searchLog(core, actor, { q: "zq-rival" })).items).toEqual([]);
    expect(JSON.stringify(await budgetUse(core, operator("zq-rival", "console")))).toContain(
      "zq-deal",
    );
    expect(JSON.stringify(await logOf(gate, {}))).toContain("zq-rival");
  });

  test("an export or a period's pack holds personal data only when asked", async () => {
    const policy = deskPolicy((document) => {
      document.tools.refund.rules.push({ if: { target: { in: ["zq-listed"] } }, then: "block" });
    });
    const { gate, ana, propose, refund, reject, edit } = await openDesk({
      ...(await newStore()),
      policy,
    });
    const more = { user: "zq-user", run: "zq-run", rationale: "zq-why" };
    await reject(await refund(400, "zq-target", more), { reason: "zq-words" });
    await refund(1, "zq-target");
    await refund(1, "zq-listed");
    await propose("zq-tool", {});
    await edit(await refund(400, "zq-other"), { customer: "zq-other", amount: 300 });
    await ana.unfreeze((await ana.freeze({ run: "zq-run", reason: "zq-frozen" })).id);

    const plain = [await logOf(gate, {}), await packOf(gate, ALWAYS)];
    expect(JSON.stringify(plain)).not.toMatch(/zq-[a-z]{3,6}\b|@example/);
    expect(plain[1].shown).toContain("refund");
    const labels = plain[0].flatMap(({ seal }) => seal?.match(/ (.*)/)?.[1] ?? []);
    expect(labels).toEqual(["ask refund", "block refund", "block refund", "block", "ask refund"]);
    expect(await gate.audit.verify()).toMatchObject({ ok: true });
    const full = JSON.stringify(await logOf(gate, { personal: true }));
    for (const word of ["user", "target", "words"]) expect(full).toContain(`zq-${word}`);
  });
});

test("the explanation that an agent passes on names nobody else on a list", async () => {
  const policy = deskPolicy((document) => {
    document.appeals = { approvers: "legal", within: "15d" };
    document.tools.refund.rules.push({ if: { target: { in: ["c_1", "c_77"] } }, then: "block" });
  });
  const { bot, ana, refund } = await openDesk({ policy });
  const { id } = await refund(10);
  const { explanation } = await bot.fileAppeal(id, { requester: "c_1", reason: "Why?" });
  expect(explanation.why).toContain("the target is one of [hidden]");
  expect(JSON.stringify(explanation)).not.toContain("c_77");
  expect((await ana.getAppeal(id)).explanation.why).toContain("c_77");
});

test.each([
  { target: { in: ["c_1", "c_77"] } },
  { "args.customer": { notIn: ["c_77"] } },
  { target: { in: ["c_1", "c_77"] }, tenant: { in: ["default", "other"] } },
  { cel: "args.customer in ['c_1', 'c_77']" },
])("an agent's reason names nobody else on a list: %j", async (test) => {
  for (const locale of ["en", "pt-BR"]) {
    const policy = deskPolicy((document) => {
      document.appeals = { approvers: "legal", within: "15d" };
      document.tenants.default = { locale };
      document.tools.refund.rules.push({ if: test, then: "block" });
    });
    const { bot, admin, refund } = await openDesk({ policy });
    const blocked = await refund(10);
    expect(blocked.reason.message).toContain("[hidden]");
    const appeal = await bot.fileAppeal(blocked.id, { requester: "c_1", reason: "Why?" });
    expect(appeal.explanation.rules).toHaveLength(1);
    expect(JSON.stringify([blocked, appeal, await bot.list()])).not.toContain("c_77");
    expect((await admin.get(blocked.id)).reason.message).toContain("c_77");
  }
});
