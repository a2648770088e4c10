import { expect, test } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { inChromium, screens, signedIn } from "../console/browser.ts";

inChromium(() => {
  test("the console says what is not enforced, and marks an observed call", async () => {
    const policy = definePolicy({
      version: 1,
      observe: true,
      classes: { money: { approvers: "finance" } },
      tools: { refund: { class: "money", observe: false }, credit: { class: "money" } },
    });
    const { site, page, open, sees } = await signedIn(screens[0], { policy });
    await open(await site.propose("book_trip", { passenger: "Mia Li" }));
    await sees("Waiting for an executor");
    await sees(
      "Not enforced, only observed: credit and every tool that the policy does not declare",
    );
    await sees("It would have been blocked");
    expect(await page.locator("main").innerText()).not.toMatch(/Cleared to run|was allowed/);
    await page.goto(`${site.url}/policy`);
    await page.getByRole("row", { name: /credit.*Observed, not enforced/ }).waitFor();
  });
});
