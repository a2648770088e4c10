import { expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { connect } from "../../src/client/index.ts";
import { definePolicy } from "../../src/index.ts";
import { newNotice, outboxTable } from "../../src/store/outbox.ts";
import { onEachStore } from "../support/stores.ts";
import { inChromium, screens, signedIn } from "./browser.ts";
import { ANA, BO, openSite } from "./site.ts";

const usd = { type: "money", currency: "USD" };
const allowance = (per) => ({ amount: 100, currency: "USD", per, window: "24h" });
const policy = definePolicy({
  version: 1,
  classes: {
    money: { approvers: "finance", escalate: { after: "5m", to: "cfo" } },
    production: { approvers: "release" },
  },
  budgets: {
    agents: allowance("agent"),
    customers: allowance("target"),
    restarts: { calls: 5, per: "tenant", window: "1h" },
  },
  tools: {
    refund: {
      class: "money",
      args: { customer: "string", amount: usd },
      target: "customer",
      rules: [
        { if: { amount: { max: 99 } }, then: "allow", budgets: ["agents", "customers"] },
        { if: { amount: { above: 500 } }, then: "ask", timeout: "10m", mode: "suggest" },
      ],
    },
    restart: {
      class: "production",
      args: { service: "string" },
      rules: [
        {
          if: { "args.service": { in: ["search"] } },
          then: "allow",
          mode: "copilot",
          budgets: ["restarts"],
        },
      ],
    },
  },
});

/** A webhook's notice about the action, which has failed once and is due again then, or never. */
function failedNotice({ core }, { id }, dueAt) {
  const cause = { tenant: "default", seq: 1, at: Date.now(), event: "action.pending", action: id };
  const notice = newNotice("webhook", { ...cause, hash: id });
  const failed = { ...notice, due_at: dueAt, attempts: 1, error: "HTTP 500" };
  return core.database.transact("outbox", (tx) => tx.put(outboxTable, [failed]));
}

onEachStore((newStore) => {
  test("budgets show the gate's counters, however many calls came after", async () => {
    const site = await openSite({ ...(await newStore()), policy });
    const early = site.gate.agent("early");
    const call = { tool: "refund", args: { customer: "c_big", amount: 98 } };
    const { id } = await early.propose(call, "first");
    await early.claim(id, { attempt: id });
    await early.report(id, { attempt: id, outcome: "succeeded" });
    await site.refund("c_open", 60);
    await Promise.all(Array.from({ length: 101 }, (_, n) => site.refund(`c_${n}`, 400)));
    await site.propose("restart", { service: "search" });
    const uses = async (email) => (await (await site.as(email))("budgets")).body;
    const used = (holder, used) => ({ holder, used });
    expect(await uses(BO)).toMatchObject([
      { name: "agents", counters: [used("early", 9800), used("bot", 6000)] },
      { name: "customers", counters: [used("c_big", 9800), used("c_open", 6000)], partial: false },
      { name: "restarts", counters: [], foreign: true },
    ]);
    expect((await uses(ANA))[2].counters).toEqual([used("default", 1)]);
  });

  test("a time that no date has is a broken log, and not a store that is down", async () => {
    const site = await openSite(await newStore());
    const { id } = await site.refund("c_1", 400);
    const ana = await site.as(ANA);
    const [{ seq }] = (await ana(`audit?q=${id}`)).body.items;
    await site.core.database.all("UPDATE audit SET at = 9223372036854775807 WHERE seq = ?", [seq]);
    expect((await ana("audit/verify")).body).toMatchObject({ ok: false, seq });
    expect((await ana(`audit?q=${id}`)).body.items).toMatchObject([{ seq, at: -1 }]);
    expect((await ana(`actions/${id}/status`)).status).toBe(200);
  });

  test("a notice that is still being tried is reported, and a dead one names its action", async () => {
    const site = await openSite(await newStore());
    await failedNotice(site, await site.refund("c_1", 400), Date.now() + 60_000);
    await failedNotice(site, await site.refund("c_2", 400), null);
    const ana = await site.as(ANA);
    expect((await ana("deliveries/failing")).body).toMatchObject([
      { channel: "webhook", count: 1, error: "HTTP 500" },
    ]);
    expect((await ana("dead-letters")).body.items).toMatchObject([
      { summary: "Refund $400.00 to c_2" },
    ]);
    const bo = await site.as(BO);
    for (const path of ["deliveries/failing", "dead-letters"]) {
      expect((await bo(path)).status).toBe(403);
    }
  });
});

test("the policy's table gives each rule its own timeout, mode and escalation", async () => {
  const site = await openSite({ policy });
  const [refund, restart] = (await (await site.as(BO))("policy")).body.tools;
  const escalate = { after: 300_000, to: "cfo" };
  const seats = [{ role: "finance", people: 1 }];
  expect(refund.asking).toEqual({ seats, escalate, timeout: 14_400_000, suggests: false });
  expect(refund.rules[1].asking).toEqual({ seats, escalate, timeout: 600_000, suggests: true });
  expect([refund.rules[0].copilot, restart.rules[0].copilot]).toEqual([false, true]);
});

test("a co-pilot is seen and stopped by the person for whom it acts, and an ask is not", async () => {
  const site = await openSite({ policy });
  const restart = (service, user) => site.propose("restart", { service }, { user });
  const [own, others, ask] = [
    await restart("search", BO),
    await restart("search", ANA),
    await restart("billing", BO),
  ];
  for (const { id } of [own, others]) await site.agent.claim(id, { attempt: id });
  const bo = await site.as(BO);
  expect((await bo("history?state=running")).body.items).toMatchObject([
    { id: own.id, mayStop: true },
  ]);
  // All at once, since two openings that each waited for a turn to read would never end.
  const statuses = async (path, body) => {
    const replies = [own, others, ask].map(({ id }) => bo(path.replace("ID", id), body));
    return (await Promise.all(replies)).map(({ status }) => status);
  };
  const { key } = await site.gate.admin().createKey({ name: "plain", roles: ["agent"] });
  const call = { tool: "restart", args: { service: "search" }, user: BO };
  const unattested = await connect({ url: site.url, key }).propose(call, "unattested");
  expect(unattested.mode).toBe("copilot");
  expect((await bo(`actions/${unattested.id}`)).status).toBe(404);
  expect(await statuses("actions/ID")).toEqual([200, 404, 404]);
  expect(await statuses("v1/actions/ID/stop", {})).toEqual([200, 404, 404]);
});

test("the log is found by its labels and by an action's words, and names whom an entry is about", async () => {
  const site = await openSite();
  const ana = await site.as(ANA);
  await site.bo.approve((await site.refund("c_77", 1432.18)).id, { revision: 1 });
  const { id } = await site.refund("c_2", 400);
  await site.bo.edit(id, { revision: 1, args: { customer: "c_2", amount: 90 } });
  const key = await site.admin.createKey({ name: "billing", roles: ["agent"] });
  await site.admin.revokeKey(key.id);
  await site.gate.reviewer(await site.gate.token(ANA)).removePerson(BO);
  const found = async (q) => (await ana(`audit?q=${encodeURIComponent(q)}`)).body.items;
  const about = "Refund $1,432.18 to c_77";
  for (const q of ["c_77", "1432,18"]) {
    expect(await found(q)).toMatchObject([
      { event: "action.approved", by: BO, about, revisedSince: false },
      { event: "action.pending", about },
    ]);
  }
  expect(await found("asked for approval c_77")).toMatchObject([{ event: "action.pending" }]);
  expect(await found("asked for approval c_2")).toMatchObject([{ revisedSince: true }]);
  expect(await found("Person removed")).toMatchObject([{ about: BO, by: ANA }]);
  expect(await found("Key revoked")).toMatchObject([{ about: `billing (${key.id})` }]);
  await site.admin.changePerson(ANA, { locale: "pt-BR" });
  expect(await found(words["pt-BR"].events.names["person.removed"])).toMatchObject([{ about: BO }]);
});

test("a rejection of several skips what is settled or out of sight, and not what it rejected before", async () => {
  const site = await openSite();
  const [one, other] = [await site.refund("c_1", 400), await site.refund("c_2", 400)];
  await site.bo.approve(other.id, { revision: 1 });
  const bo = await site.as(BO);
  const picked = [one, other, await site.propose("purge", { table: "carts" })].map(({ id }) => ({
    id,
    revision: 1,
  }));
  for (const _ of ["first", "again"]) {
    expect((await bo("rejection", { picked })).body).toEqual({ skipped: 2 });
  }
});

inChromium(() => {
  const { access: s, action: a, common: c, deciding: d, lists: l, oversight: o } = words.en;
  const { deadLetters: dl } = words.en;
  /** Both clicks land before the page can draw anything. */
  const clickTwice = async (button) => {
    await button.click({ trial: true });
    await button.evaluate((element) => [element.click(), element.click()]);
  };

  test("pages say when a read fails, follow the gate, and act once on two clicks", async () => {
    const { site, page, visit, sees, press, fill, button } = await signedIn(screens[0]);
    const go = (name) => page.getByRole("link", { name }).first().click();
    const down = { status: 503, json: { code: "store_unavailable" } };
    await page.route("**/history?state=running", (route) => route.fulfill(down));
    await visit("/live");
    await sees(c.faults.store_unavailable);
    expect(await page.getByText(l.nothingRuns).count()).toBe(0);
    await page.unrouteAll();
    await press(c.tryAgain);
    await sees(l.nothingRuns);

    await go(c.pages.budgets);
    await sees(o.unused);
    await site.refund("c_1", 45);
    await sees("$45.00 · 45%");

    await go(c.pages.holds);
    await sees(o.noHolds);
    const refused = await site.refund("c_2", 400, { run: "march" });
    await site.bo.reject(refused.id, { revision: 1 });
    await sees("bot · march");
    await site.admin.freeze({ agent: "robot" });
    await sees(o.noSuchAgent);
    await press(o.freezeAnAgent);
    await fill(o.agentName, "Bot");
    await sees(o.didYouMean("bot"));
    expect(await button(o.freeze).isDisabled()).toBe(true);
    await press(c.cancel);

    await failedNotice(site, refused, null);
    await go(c.pages.deadLetters);
    await clickTwice(button(dl.retry));
    await sees(dl.retried);
    expect(await page.getByRole("alert").count()).toBe(0);

    await go(c.pages.keys);
    await press(s.createKey);
    await fill(s.name, "new-bot");
    await clickTwice(button(s.create));
    await sees(s.newKey);
    const keys = await site.admin.keys();
    expect(keys).toHaveLength(1);
    await sees(s.listedAs(keys[0].id));
  });

  test("Insights and the inbox's count follow calls as they arrive", async () => {
    const { site, page, visit, sees } = await signedIn(screens[0]);
    const waiting = () => page.locator(".sidebar").getByRole("link").first().textContent();
    await visit("/insights");
    await sees("Calls: 0");
    const ask = await site.refund("c_1", 400);
    await site.refund("c_2", 400);
    await site.propose("look_up", {});
    await sees("Calls: 3");
    await expect.poll(waiting, { timeout: 30_000 }).toBe("Inbox2");
    await site.bo.approve(ask.id, { revision: 1 });
    await sees("Expired: 0%");
    await expect.poll(waiting, { timeout: 30_000 }).toBe("Inbox1");
  });

  test("an action's page names the right version, person and vote", async () => {
    const { site, page, open, sees, press, fill, button } = await signedIn(screens[0]);
    const edited = await site.refund("c_1", 900);
    await open(edited);
    await button(d.approve).waitFor();
    await site.bo.edit(edited.id, { revision: 1, args: { customer: "c_1", amount: 90 } });
    await site.agent.claim(edited.id, { attempt: "1" });
    await site.agent.report(edited.id, { attempt: "1", outcome: "succeeded", result: "re_123" });
    await sees("re_123");
    await sees(a.changedSince("Refund $900.00 to c_1"));
    expect(await page.locator("h1").textContent()).toBe("Refund $90.00 to c_1");

    const large = await site.refund("c_2", 6000);
    await site.bo.approve(large.id, { revision: 1 });
    await open(large);
    await press(d.edit);
    await fill("amount (USD)", "0");
    await press(d.reviewEdit);
    for (const text of [d.zeroed("amount"), d.fewerPeople(2, 1), d.votesDropped(BO)]) {
      await sees(text);
    }
    await press(c.close);
    await page.route("**/reject", (route) => route.fetch().then(() => route.abort()));
    await press(d.reject);
    await press(d.reject);
    await sees(l.decided.rejected(ANA));
    await sees(d.approvedEarlier(BO));
    expect(await page.getByText(d.settledMeanwhile).or(page.locator(".cast")).count()).toBe(0);
    await page.unrouteAll();

    await page.goto(await site.link(BO, "/settings"));
    await sees(s.someoneElses(ANA, BO));
    await press(s.continueAs(BO));
    await sees(`${BO} · finance`);
  });
});
