import { expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { inChromium, signedIn } from "./browser.ts";

const [d, l] = [words.en.deciding, words.en.lists];
const phone = { locale: "en", width: 360, colorScheme: "light", hasTouch: true };

inChromium(() => {
  async function onAction() {
    const reviewer = await signedIn(phone);
    const { page, site, open, button } = reviewer;
    const asked = await site.refund("c_1", 400, { run: "r" });
    await open(asked);
    await button(d.approve).waitFor();
    const writes = [];
    page.on("request", (sent) => /\/(stop|edit)$/.test(sent.url()) && writes.push(sent.url()));
    /** Draws out the half second, so that a second press is early however slow the machine is. */
    const holdStill = () => page.evaluate("window.settleMs = 600_000");
    async function centreOf(name) {
      const { x, y, width, height } = await button(name).boundingBox();
      return [x + width / 2, y + height / 2];
    }
    return { ...reviewer, asked, writes, holdStill, centreOf };
  }

  test("the second tap on Approve does not reach Stop", async () => {
    const { page, site, asked, writes, holdStill, centreOf } = await onAction();
    const place = await centreOf(d.approve);
    await holdStill();
    await page.touchscreen.tap(...place);
    await page.touchscreen.tap(...(await centreOf(d.stop)));
    expect((await site.agent.get(asked.id)).state).toBe("approved");
    expect(writes).toEqual([]);
  });

  test.each(["tap", "click", "Enter"])("a second %s does not approve an edit", async (how) => {
    const { page, site, asked, writes, press, fill, button, holdStill, centreOf } =
      await onAction();
    const work = async (name) => {
      if (how === "Enter") return button(name).press("Enter");
      const place = await centreOf(name);
      return how === "tap" ? page.touchscreen.tap(...place) : page.mouse.click(...place);
    };
    await press(d.edit);
    await fill("amount (USD)", "250");
    await button(d.reviewEdit).click({ trial: true });
    await holdStill();
    await work(d.reviewEdit);
    await work(d.approveEdit);
    expect((await site.agent.get(asked.id)).revision).toBe(1);
    expect(writes).toEqual([]);
  });

  test("a Stop that a list has just moved under the pointer does not act, and soon does", async () => {
    const { site, page, visit, sees } = await signedIn(phone);
    const start = async (customer) => {
      const { id } = await site.refund(customer, 10);
      await site.agent.claim(id, { attempt: "a" });
      return async () => (await site.agent.heartbeat(id, { attempt: "a" })).stop;
    };
    const stop = page.getByRole("button", { name: d.stop, exact: true }).first();
    const older = await start("c_1");
    await visit("/live");
    await stop.click({ trial: true });
    const { x, y } = await stop.boundingBox();
    await page.evaluate("window.settleMs = 3000");
    const newer = await start("c_2");
    await page.getByRole("list", { name: l.runningNow }).getByText("c_2").waitFor();
    await page.touchscreen.tap(x + 10, y + 10);
    expect([await older(), await newer()]).toEqual([false, false]);
    await stop.click();
    await sees(new RegExp(`^${l.stopping}$`));
    expect([await older(), await newer()]).toEqual([false, true]);
  });

  test("a rejection shows all that it ends, and can be of only the ticked call", async () => {
    const { site, page, visit, open, sees, press, looksRight } = await signedIn(phone);
    const asks = [];
    for (const amount of [100, 200, 300]) asks.push(await site.refund("c_1", amount));
    const states = () => Promise.all(asks.map(async ({ id }) => (await site.agent.get(id)).state));
    await visit("/");
    await page.getByLabel("Select: Refund $100.00").check();
    await press(l.rejectSelected);
    await sees(d.alsoEnds(2));
    await site.bo.approve(asks[2].id, { revision: 1 });
    await sees("approved by bo@acme.example");
    await looksRight();
    await page.getByText(d.thisCall, { exact: true }).click();
    await press(l.rejectMany(1));
    await expect.poll(states, { timeout: 30_000 }).toEqual(["rejected", "pending", "approved"]);

    await open(asks[1]);
    await press(d.reject);
    await press(d.endAll(2));
    await sees(d.outcomes.rejected);
    expect(await states()).toEqual(["rejected", "rejected", "blocked"]);
  });

  test("a late report that contradicts a person is shown until someone looks again", async () => {
    const { site, page, visit, sees, press } = await signedIn(phone);
    const { id } = await site.finish(await site.refund("c_1", 10), "unknown");
    await site.bo.resolve(id, { outcome: "failed" });
    await site.agent.report(id, { attempt: id, outcome: "succeeded", result: { id: "re_77" } });
    await visit("/");
    await sees(l.disputed);
    await page.getByRole("link", { name: "c_1" }).click();
    await sees("re_77");
    await sees("then reported that it succeeded");
    await press(d.resolve);
    await page.getByText(d.tookEffect, { exact: true }).click();
    await press(d.record);
    await sees(d.outcomes.succeeded);
    expect((await (await site.as("bo@acme.example"))("overview")).body.disputed).toEqual([]);
  });
});
