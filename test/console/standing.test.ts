import { expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { invoicePolicyFile } from "../support/invoices.ts";
import { inChromium, screens, signedIn } from "./browser.ts";

inChromium(() => {
  test("a standing approval is offered in words, shows its use, is no vote, and is revoked", async () => {
    const s = words["pt-BR"].standing;
    const reviewer = await signedIn(screens[1], { policy: invoicePolicyFile() });
    const { site, page, open, sees, press, fill, looksRight } = reviewer;
    const pay = (amount) =>
      site.propose("pay_invoice", { payee: "v_1", amount, currency: "USD" }, { run: "r" });
    await open(await pay(100));
    await sees("Chamadas de pay_invoice por bot, sobre v_1");
    await press(`${s.give}…`);
    await fill(s.amount, "1000,01");
    await press(s.give);
    await sees("A política permite no máximo");
    await fill(s.amount, "250,50");
    await press(s.give);
    await sees(words["pt-BR"].deciding.outcomes.approved);
    await sees(s.wasGiven);

    const [given] = await site.admin.standing();
    expect(given).toMatchObject({ for: "run", calls: 10, amount: { minor: 25050 } });
    await open(await pay(101));
    await sees(`ana@acme.example (${given.id}) cobre`);
    expect(await page.locator(".votes").count()).toBe(0);
    await page.getByRole("link", { name: s.seeAll }).click();
    await sees("1 de 10");
    await pay(102);
    await sees("2 de 10");
    await looksRight();
    await press(s.revoke);
    await sees(s.none);
    expect((await pay(5)).state).toBe("pending");
  });
});
