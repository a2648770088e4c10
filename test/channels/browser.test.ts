import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { consoleExtension } from "../../src/server/console/extension.ts";
import { buildConsole } from "../support/build.ts";
import { launchChromium, NO_CHROMIUM, skipsBrowser } from "../support/chromium.ts";
import { openDesk } from "../support/desk.ts";
import { mailServer } from "./loopback.ts";
import { newClock, runChannels } from "./office.ts";

const [ANA, BEN] = ["ana@example.com", "ben@example.com"];

describe.skipIf(skipsBrowser)(`in a browser (${NO_CHROMIUM})`, () => {
  let browser = null;
  let files = "";
  beforeAll(async () => {
    files = await buildConsole();
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function newPage(options) {
    const context = await browser.newContext(options);
    onTestFinished(() => context.close());
    return context.newPage();
  }

  async function violations(page) {
    // React Aria's announcer still points at the sign-in button for a few seconds.
    const found = await new AxeBuilder({ page }).exclude("[data-live-announcer]").analyze();
    return found.violations.map(({ id }) => id);
  }

  test("on a phone, an admin follows a mail that was scanned, and retries a dead letter", async () => {
    const locale = "pt-BR";
    const mail = await mailServer();
    const { gate, admin, refund, stateOf } = await openDesk({ clock: newClock() });
    const core = coreOf(gate);
    const { url, channels } = await runChannels(core, mail.env, [
      consoleExtension(core, { files }),
    ]);
    await admin.changePerson(ANA, { roles: ["admin", "finance"], locale, timeZone: "UTC" });
    mail.refuse = { [BEN]: 550 };
    const action = await refund(400);
    await refund(300, "c_2");
    await channels.idle();

    const options = { locale, viewport: { width: 390, height: 760 } };
    const [scanner, page] = [await newPage(options), await newPage(options)];
    await page.setContent(mail.to(ANA).find(({ subject }) => subject.endsWith("c_1")).html);
    const link = await page.getByRole("link", { name: "Revisar" }).getAttribute("href");
    await scanner.goto(link);
    await scanner.getByRole("button", { name: ANA }).waitFor();
    await page.goto(link);
    await page.getByRole("button", { name: ANA }).click();
    await page.getByRole("heading", { name: "Reembolsar" }).waitFor();
    expect([page.url(), await stateOf(action)]).toEqual([`${url}/actions/${action.id}`, "pending"]);

    await page.goto(`${url}/dead-letters`);
    const rows = page.getByRole("listitem").filter({ hasText: BEN });
    await rows.nth(1).getByText("refused the recipient (550)").waitFor();
    expect(await violations(page)).toEqual([]);
    mail.refuse = {};
    for (const left of [1, 0]) {
      await rows.last().getByRole("button", { name: "Reenviar" }).click();
      await rows.nth(left).waitFor({ state: "detached" });
    }
    await page.getByText("Nenhuma falha").waitFor();
    await channels.idle();
    expect(mail.to(BEN)).toHaveLength(2);
    expect(await violations(page)).toEqual([]);
  });
});
