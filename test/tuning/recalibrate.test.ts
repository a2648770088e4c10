import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../src/index.ts";
import { logOf } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { openShop, policyText } from "./recalibrate-stage.ts";

/** Refunds from 60 to 119, to six regular customers in turn. */
const refunds = ({ routine, refund }, count = 60, pace = undefined) =>
  routine(count, (n) => refund(60 + n, `c_${n % 6}`), pace);

onEachStore((newStore) => {
  test("proposes the tightest rule and budgets, as a patch that loads and works", async () => {
    const shop = await openShop(await newStore());
    await refunds(shop);
    await shop.reject(await shop.refund(900, "c_big"));
    await shop.approve(await shop.written(800));
    await shop.reject(await shop.written(70));
    const log = await logOf(shop.gate);

    const { proposals, patch, exposure } = await shop.result();
    expect(proposals).toMatchObject([
      {
        kind: "loosen",
        rules: [{ if: { amount: { min: 60, max: 119 }, agent: { in: ["bot"] } }, then: "allow" }],
        budgets: {
          "refund-routine-calls": { calls: 6, per: "agent" },
          "refund-routine-amount": { amount: 699, per: "agent" },
          "refund-routine-per-target": { amount: 119, per: "target" },
        },
        sample: { approvals: 60, days: 10, reviewers: 1 },
        unlimited: [],
        backtest: { calls: 61, asksBefore: 61, asksAfter: 1, refusals: 1, refusalsPassed: 0 },
      },
    ]);
    expect([exposure.before.money, exposure.after.money]).toEqual([{ USD: 500 }, { USD: 1199 }]);
    expect([readFileSync(shop.file, "utf8"), await logOf(shop.gate)]).toEqual([policyText, log]);
    expect(patch).not.toMatch(/^-[^-]/m);

    await shop.apply(patch);
    expect((await shop.refund(119, "c_0")).state).toBe("approved");
    expect((await shop.refund(119.01, "c_1")).state).toBe("pending");
    expect((await shop.refund(100, "c_stranger")).state).toBe("pending");
    expect((await shop.result()).proposals).toEqual([]);
  });
});

describe("loosening", () => {
  test("proposes nothing on 49 approvals, on many in a few days, or on ones too fast to be read", async () => {
    const few = await openShop();
    await refunds(few, 49);
    const rushed = await openShop();
    await refunds(rushed, 60, { gap: "1h" });
    const unread = await openShop();
    await refunds(unread, 60, { reading: 1 });
    for (const shop of [few, rushed, unread]) {
      expect(await shop.result()).toMatchObject({
        proposals: [],
        patch: "",
        skipped: [{ tool: "refund", why: expect.stringContaining("Too little evidence") }],
      });
    }
  });

  test.each(["rejected", "edited", "cancelled by a person", "stopped", "an incident"])(
    "stops below a call that was %s, even before the period",
    async (what) => {
      const shop = await openShop();
      const old = await shop.refund(115, "c_1", { run: "old" });
      if (what === "rejected") await shop.reject(old);
      else if (what === "edited") await shop.edit(old, { customer: "c_1", amount: 20 });
      else if (what === "cancelled by a person") await shop.ana.cancel(old.id);
      else if (what === "stopped") await shop.ana.stop(old.id);
      else await shop.mark(await shop.run(old));
      shop.clock.advance("2d");
      const since = shop.clock.now();
      await refunds(shop);
      expect((await shop.result({ since })).proposals).toMatchObject([
        { rules: [{ if: { amount: { max: 114 } } }], sample: { approvals: 55 } },
      ]);
    },
  );

  test("proposes nothing when refusals lie among the approvals, or one was erased", async () => {
    const shop = await openShop();
    await refunds(shop);
    await shop.reject(await shop.refund(900, "c_big"));
    expect((await shop.result()).proposals).toHaveLength(1);
    await shop.gate.erase({ subject: "c_big", vacuum: false });
    expect((await shop.result()).proposals).toEqual([]);

    const mixed = await openShop();
    await refunds(mixed);
    for (const customer of ["c_1", "c_2"]) await mixed.reject(await mixed.refund(80, customer));
    expect((await mixed.result()).skipped[0].why).toContain("none of the 2 refused");
  });

  test("one large approval does not set the top of the range", async () => {
    const shop = await openShop();
    await refunds(shop);
    await shop.routine(1, () => shop.refund(900, "c_1"));
    expect((await shop.result()).proposals).toMatchObject([
      { rules: [{ if: { amount: { max: 119 } } }] },
    ]);
  });

  test("asks that expired, were withdrawn or went unread earn the budgets no room", async () => {
    const shop = await openShop();
    await refunds(shop);
    const flood = await Promise.all(
      Array.from({ length: 40 }, (_, n) => shop.refund(119, `x${n}`)),
    );
    for (const ask of flood.slice(0, 10)) await shop.bot.cancel(ask.id);
    for (const ask of flood.slice(10, 20)) await shop.approve(ask, shop.ben);
    await shop.gate.advance("5h");
    const { proposals, exposure } = await shop.result();
    expect(proposals[0].budgets).toMatchObject({
      "refund-routine-calls": { calls: 6 },
      "refund-routine-amount": { amount: 699 },
    });
    expect(exposure.after.money).toEqual({ USD: 1199 });
  });

  test.each(["refusal", "incident"])(
    "a %s still counts when its call no longer fits the tool",
    async (what) => {
      const shop = await openShop();
      const declared = "      customer: string\n";
      const withNote = `${declared}      note: { type: string, optional: true }\n`;
      writeFileSync(shop.file, policyText.replace(declared, withNote));
      await shop.gate.applyPolicy(await loadPolicy(shop.file));
      const old = await shop.propose("refund", { customer: "c_old", amount: 70, note: "x" });
      if (what === "refusal") await shop.reject(old);
      else await shop.mark(await shop.run(old));
      await refunds(shop);
      writeFileSync(shop.file, policyText);
      expect(await shop.result()).toMatchObject({ proposals: [], skipped: [{ tool: "refund" }] });
    },
  );

  test("writes no personal amount, and no domain of a secret address", async () => {
    const shop = await openShop();
    await refunds(shop);
    await shop.routine(60, (n) => shop.propose("email", { to: `p${n}@hush.example`, body: "x" }));
    const hidden = policyText
      .replace("currency: USD }\n    target", "currency: USD, personal: true }\n    target")
      .replace("to: email,", "to: { type: email, secret: true },")
      .replace("    target: to\n", "");
    writeFileSync(shop.file, hidden);
    expect((await shop.result()).proposals).toEqual([]);

    await shop.mark(await shop.run(shop.refund(4321, "c_1")));
    const { proposals } = await shop.result();
    expect(proposals[0].rules).toEqual([{ name: "after-incident", then: "ask", quorum: 2 }]);
  });

  test("names only routine domains and commands, and no personal value", async () => {
    const shop = await openShop();
    const { routine, propose } = shop;
    const domain = (n) => (n === 0 ? "once.example" : n < 8 ? "iffy.example" : "acme.example");
    await routine(60, (n) => propose("email", { to: `p${n}@${domain(n)}`, body: "Private" }));
    await shop.reject(await propose("email", { to: "x@iffy.example", body: "Private" }));
    const commands = ["git status", "make test", "make test", "ls; rm x", "make test", "make test"];
    await routine(66, (n) => propose("shell", { command: commands[n % 6] }, { run: `r${n}` }));
    await routine(60, (n) => propose("rotate", { account: "Private" }, { run: `r${n}` }));

    const { proposals, skipped, patch } = await shop.result();
    expect(proposals.map(({ rules }) => rules[0].if)).toMatchObject([
      { recipients: { domains: ["acme.example"], maxCount: 1 } },
      { "args.command": { commands: ["git status", "make test"] } },
    ]);
    expect(skipped).toMatchObject([
      { tool: "rotate", why: expect.stringContaining("args.account") },
    ]);
    expect(patch).not.toContain("Private");
    await shop.apply(patch);
    expect((await propose("shell", { command: "make test" })).state).toBe("approved");
    expect((await propose("shell", { command: "make test x" })).state).toBe("pending");
  });
});

describe("after an incident", () => {
  test("a call that ran unattended must ask, and the usual ones need not", async () => {
    const shop = await openShop();
    await shop.routine(60, (n) => shop.refund(10 + (n % 10), `c_${n}`));
    const incident = await shop.run(shop.refund(49, "c_x"));
    await shop.mark(incident);
    const { proposals, patch } = await shop.result();
    expect(proposals).toMatchObject([
      {
        kind: "tighten",
        incidents: [incident.id],
        rules: [{ if: { amount: { above: 18 } }, then: "ask" }],
        sample: { soundCalls: 60 },
        backtest: { asksBefore: 0, asksAfter: 7 },
      },
    ]);
    await shop.apply(patch);
    expect((await shop.refund(49, "c_y")).state).toBe("pending");
    expect((await shop.refund(15, "c_z")).state).toBe("approved");
    expect((await shop.result()).skipped[0].why).toContain("already stricter");
  });

  test("with little history to compare, every call of the tool must ask", async () => {
    const shop = await openShop();
    for (const n of [1, 2]) await shop.mark(await shop.run(shop.refund(n, `c_${n}`)));
    const { proposals, exposure } = await shop.result();
    expect(proposals[0].rules).toEqual([{ name: "after-incident", then: "ask" }]);
    expect(exposure.after.money).toEqual({ USD: 0 });
  });

  test("an approved call needs one more person, and its tool is not loosened", async () => {
    const shop = await openShop();
    await refunds(shop);
    await shop.mark(await shop.run(shop.refund(4000, "c_x")));
    await shop.mark(await shop.run(shop.propose("shell", { command: "reboot" })));
    await shop.mark(await shop.run(shop.propose("search", {})));
    const { proposals, skipped } = await shop.result();
    expect(proposals).toMatchObject([{ rules: [{ if: { amount: { above: 113 } }, quorum: 2 }] }]);
    expect(skipped).toMatchObject([
      { tool: "search", why: expect.stringContaining("no approvers") },
      { tool: "shell", why: expect.stringContaining("too few people") },
    ]);
  });
});
