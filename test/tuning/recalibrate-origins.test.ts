import { expect, test } from "vitest";
import { readPeriod } from "../../src/oversight/report/period.ts";
import { buildReport } from "../../src/oversight/report/report.ts";
import { openShop, policyText } from "./recalibrate-stage.ts";

test("refunds that each go to someone whom the user named get a rule on their origin", async () => {
  const shop = await openShop();
  const refund = (customer, named) =>
    shop.refund(90, customer, { run: customer, request: `Refund ${named}` });
  await shop.routine(54, (n) => refund(`c${n}`, `c${n}`));
  await shop.reject(await refund("eve", "c1"));
  const { proposals, patch } = await shop.result();
  const user = { from: ["user"] };
  expect(proposals).toMatchObject([
    {
      rules: [{ if: { "args.customer": user, links: user, amount: { max: 90 } } }],
      backtest: { asksBefore: 55, asksAfter: 1, refusalsPassed: 0 },
    },
  ]);
  await shop.apply(patch);
  expect((await refund("new", "new")).decision).toBe("allow");
  expect((await refund("mallory", "new")).decision).toBe("ask");
});

test("a standing approval given day after day becomes a rule, and its calls are nobody's votes", async () => {
  const permit = "approvers: ops, standing: { until: 1h, calls: 5 }";
  const shop = await openShop({}, policyText.replace("approvers: ops", permit));
  const standing = { for: "agent", until: "1h", calls: 5 };
  async function day(revoked = false) {
    const { id, revision } = await shop.propose("shell", { command: "make test" });
    shop.clock.advance(10);
    await shop.ana.approve(id, { revision, standing });
    await shop.run(shop.bot.get(id));
    await shop.run(shop.propose("shell", { command: "make test" }));
    if (revoked) await shop.ana.revokeStanding((await shop.ana.standing({})).items[0].id);
    shop.clock.advance("24h");
  }
  for (const revoked of [false, false, false, false, true]) await day(revoked);
  expect((await shop.result()).proposals).toEqual([]);
  await day();
  expect((await shop.result()).proposals).toMatchObject([
    {
      rules: [{ if: { "args.command": { commands: ["make test"] } } }],
      budgets: { "shell-routine-calls": { calls: 2 } },
      sample: { approvals: 5, standing: true },
    },
  ]);
  const { total, reviewers } = await buildReport(shop.core, {
    tenants: ["default"],
    period: readPeriod({}, shop.clock.now()),
  });
  expect(total).toMatchObject({ allowed: 0, covered: 6, asked: 6, approved: 6 });
  expect(reviewers).toMatchObject([{ approved: 6 }]);
});
