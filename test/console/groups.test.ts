import { expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { invoicePolicyFile } from "../support/invoices.ts";
import { inChromium, screens, signedIn } from "./browser.ts";
import { ANA, BO, openSite } from "./site.ts";

const { groups: g, lists: l, deciding: d, common: c } = words.en;
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

/** The user named every payee but the one of invoice 17. */
async function withInvoices(screen, count) {
  const reviewer = await signedIn(screen, { policy: invoicePolicyFile() });
  const payees = Array.from({ length: count }, (_, n) => `vendor-${n}`);
  const run = { run: "march", request: `Pay ${payees.join(", ")}.` };
  const asks = [];
  for (const [n, payee] of payees.entries()) {
    const args = { payee: n === 17 ? "vend0r-17" : payee, amount: 100 + n, currency: "USD" };
    asks.push(await reviewer.site.propose("pay_invoice", { ...args, invoice: `INV-${n}` }, run));
  }
  const states = async () =>
    (await reviewer.site.admin.list({ order: "oldest", limit: 200 })).items.map(
      ({ state }) => state,
    );
  return { ...reviewer, asks, states };
}

inChromium(() => {
  test("40 invoices are decided in under 15 interactions by keyboard, and the flagged one cannot ride along", async () => {
    const { page, visit, sees, button, states } = await withInvoices(screens[0], 40);
    let interactions = 0;
    /** A key, or the text of one field. */
    async function keys(...presses) {
      for (const press of presses) {
        await page.locator("[aria-disabled=true]").first().waitFor({ state: "detached" });
        await (/^\d/.test(press) ? page.keyboard.type(press) : page.keyboard.press(press));
        interactions++;
      }
    }
    await visit("/");
    await sees(g.mustOpen(1));
    await keys("*", "a");
    await sees(g.leftOut(1));
    await keys("4663.00", "Enter");
    await sees(g.approved(39));
    expect(await states()).toEqual(Array(40).fill("approved").with(17, "pending"));

    await page.locator(".group").waitFor({ state: "detached" });
    await keys("j", "Enter");
    await sees("Seen nowhere in this run");
    await keys("r");
    await eventually(() => button(d.reject).isEnabled()).toBe(true);
    await keys("Tab", "Tab", "Enter");
    await sees(d.outcomes.rejected);
    expect(await states()).toEqual(Array(40).fill("approved").with(17, "rejected"));
    expect(interactions).toBeLessThan(15);
  });

  test("on a phone, a wrong total approves nothing, and a row that changed is skipped and named", async () => {
    const { groups: pt, deciding } = words["pt-BR"];
    const { site, page, visit, sees, press, fill, looksRight, asks, states } = await withInvoices(
      screens[1],
      3,
    );
    await visit("/");
    await page.getByLabel(pt.selectThese(3)).check();
    await looksRight();
    await press(`${pt.approve(3)}…`);
    await fill(pt.typeTotal("USD"), "303,01");
    await press(pt.approve(3));
    await sees(deciding.mismatch);
    await site.bo.edit(asks[1].id, { revision: 1, args: { ...asks[1].args, amount: 900 } });
    await fill(pt.typeTotal("USD"), "303,00");
    await press(pt.approve(3));
    await sees(pt.approved(2));
    await sees(/900,00 a vendor-1 – Ela mudou/);
    expect(await states()).toEqual(["approved", "pending", "approved"]);
  });

  test("a double submit votes once, a late row is not approved, and the log says that it was a group", async () => {
    const { site, page, visit, sees, fill, button, asks, states } = await withInvoices(
      screens[0],
      2,
    );
    const pay = (payee, more) =>
      site.propose("pay_invoice", { payee, amount: 5, currency: "USD" }, { run: "march", ...more });
    await pay("vendor-1", { user: ANA });
    await visit("/");
    await page.getByText("It needs someone else.", { exact: true }).waitFor();
    expect(await page.getByText(g.mustOpen(1)).count()).toBe(0);
    await page.keyboard.press("*");
    await sees(l.selected(2));
    await page.keyboard.press("a");
    await pay("vendor-0");
    await sees(g.selectThese(3));
    await fill(g.typeTotal("USD"), "201");
    await button(g.approve(2)).dblclick();
    await sees(g.approved(2));
    expect(await states()).toEqual(["approved", "approved", "pending", "pending"]);

    await visit(`/actions/${asks[0].id}`);
    await sees(`${ANA} · console · ${g.inGroup}`);
    const ana = await site.as(ANA);
    const { items } = (await ana(`audit?q=${encodeURIComponent(g.inGroup)}`)).body;
    expect(items.map(({ action }) => action).sort()).toEqual(asks.map(({ id }) => id).sort());
  });

  test("a group that is longer than the list, or than one approval, says so", async () => {
    const { site, page, visit, sees, press, fill } = await signedIn(screens[0]);
    await Promise.all(
      Array.from({ length: 203 }, (_, n) => site.refund(`c_${n}`, 60, { run: "r" })),
    );
    await visit("/");
    await sees(g.selectThese(200));
    await sees(g.partial);
    await press(c.showMore);
    await page.getByLabel(g.selectThese(203)).check();
    expect(await page.getByText(g.partial).count()).toBe(0);
    await page.keyboard.press("a");
    await sees(g.later(3, 200));
    await fill(g.typeTotal("USD"), "12000");
    await page.keyboard.press("Enter");
    await sees(g.approved(200));
    await sees(l.selected(3));
  });

  test.each([7, 16])("each of %i columns can be read, and markup stays text", async (columns) => {
    const { site, page, visit, sees, looksRight } = await signedIn(screens[0]);
    for (const n of [1, 2]) {
      const values = Array.from({ length: columns - 1 }, (_, at) => [`v${at}`, `12,345.${n}0`]);
      const extra = {
        ...Object.fromEntries(values),
        memo: `<b>${n}</b> שלום\u202E ${"word ".repeat(80)}.`,
      };
      await site.propose(
        "publish",
        { url: "https://a.example", command: "ls", extra },
        { run: "r" },
      );
    }
    await visit("/");
    await sees("<b>1</b> שלום\\u{202E}");
    await looksRight();
    const card = await page.locator(".group").boundingBox();
    for (const value of await page.getByText(/^12,345/).all()) {
      const { x, width, height } = await value.boundingBox();
      expect(height).toBeLessThan(30);
      expect(x + width).toBeLessThan(card.x + card.width);
    }
  });

  test("filters, ticks and the place survive an action, and next follows the list past row 50", async () => {
    const { site, page, visit, sees, press, fill } = await signedIn(screens[0]);
    for (let n = 0; n < 53; n++) {
      await site.refund(`keep_${n}`, 400);
      if (n > 47) await site.refund(`other_${n}`, 400);
    }
    const link = (n) =>
      page.getByRole("link", { name: `Refund $400.00 to keep_${n}`, exact: true });
    const heading = (n) => page.getByRole("heading", { name: `keep_${n}` }).waitFor();
    await visit("/");
    await fill(l.search, "keep");
    await page.getByText("other_48").first().waitFor({ state: "detached" });
    await page.getByLabel("Select: Refund $400.00 to keep_3", { exact: true }).check();
    await link(49).click();
    await press(d.approve);
    await press(d.next);
    await heading(50);
    await page.reload();
    await press(d.requestChanges);
    await fill(d.reason, "It was 40.");
    await press(d.requestChanges);
    await press(d.next);
    await heading(51);
    await page.locator(".back").click();
    await sees(l.selected(1));
    expect(await page.getByLabel(l.search).inputValue()).toBe("keep");

    await press(c.showMore);
    await link(52).click();
    await heading(52);
    await page.goBack();
    await eventually(() => page.locator(":focus").textContent()).toContain("keep_52");
    await page.reload();
    await link(52).waitFor();
    await sees(l.selected(1));
  });
});

test("the history names and finds who decided, and finds amounts as people type them", async () => {
  const site = await openSite();
  const ana = await site.as(ANA);
  const [paid, refused] = [await site.refund("c_1", 1432.18), await site.refund("c_2", 6234.56)];
  await site.bo.approve(paid.id, { revision: 1 });
  await site.bo.approve(refused.id, { revision: 1 });
  await ana(`v1/actions/${refused.id}/reject`, { revision: 1 });
  const found = async (q) => (await ana(`history?q=${encodeURIComponent(q)}`)).body.items;
  for (const q of ["1432.18", "1432,18", "1.432,18", "$1432.18", "1432.18 usd", "bo@"]) {
    expect(await found(q), q).toMatchObject([
      { id: paid.id, decided: { how: "approved", by: [BO] } },
    ]);
  }
  for (const q of ["6234,56", "ana"]) {
    expect(await found(q), q).toMatchObject([{ decided: { how: "rejected", by: [ANA] } }]);
  }
});
