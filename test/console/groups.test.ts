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
