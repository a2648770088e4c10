import { readFileSync } from "node:fs";
import { AxeBuilder } from "@axe-core/playwright";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { issueLink } from "../../src/channels/link.ts";
import { consoleExtension } from "../../src/server/console/extension.ts";
import { startServer } from "../../src/server/start.ts";
import { withDrills } from "../oversight/drills-stage.ts";
import { buildConsole } from "../support/build.ts";
import { launchChromium, NO_CHROMIUM, skipsBrowser } from "../support/chromium.ts";
import { openDesk } from "../support/desk.ts";

describe.skipIf(skipsBrowser)(`in a browser (${NO_CHROMIUM})`, () => {
  let browser = null;
  let files = "";
  beforeAll(async () => {
    files = await buildConsole();
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(drills) {
    const desk = await withDrills(await openDesk(), drills);
    await desk.admin.addPerson({ email: "cat@example.com", roles: ["admin"] });
    const extensions = [consoleExtension(desk.core, { files })];
    const server = await startServer(desk.core, { extensions, log: pino({ enabled: false }) });
    onTestFinished(() => server.close());
    async function signIn(email, path, options = { locale: "en-US" }) {
      const context = await browser.newContext(options);
      onTestFinished(() => context.close());
      const page = await context.newPage();
      await page.goto(await issueLink(desk.core, { tenant: "default", email }, path, 60_000));
      await page.getByRole("button", { name: email }).click();
      return page;
    }
    return { ...desk, signIn, url: server.url };
  }

  async function expectAccessible(page) {
    // React Aria's announcer points at a button that was busy for some seconds after it has gone.
    const axe = new AxeBuilder({ page }).exclude("[data-live-announcer]");
    const { violations } = await axe.analyze();
    expect(violations.map(({ id, nodes }) => `${id} ${nodes[0].html}`)).toEqual([]);
  }

  const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();

  test("Insights shows the figures as a chart and a table, and exports them", async () => {
    const { run, refund, reject, propose, gate, signIn } = await open();
    await run(refund(400));
    await reject(await refund(300, "c_2"));
    for (const _ of Array(5)) await propose("<b>wire</b>", {});
    await gate.advance(1);
    const page = await signIn("cat@example.com", "/insights");
    await page.getByRole("img", { name: "Approved 1, Edited 0, Rejected 1, Expired 0" }).waitFor();
    await page.getByText("<b>wire</b> was blocked 5 times").waitFor();
    await expectAccessible(page);

    await page.getByLabel("Show as a table").check();
    const weeks = page.getByRole("region", { name: "Outcomes per week" }).locator("tbody tr");
    expect(await weeks.last().locator("td").allInnerTexts()).toEqual(["1", "0", "1", "0"]);
    await page.getByLabel("Breakdown").selectOption("queues");
    await page.getByRole("row", { name: "finance 2 50% 0% 50% 0%" }).waitFor();
    await page.getByLabel("Period").selectOption("since=7d");
    await page.getByRole("heading", { name: "Outcomes per day" }).waitFor();

    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Download as CSV" }).click();
    expect(readFileSync(await (await download).path(), "utf8")).toContain('"queues","finance"');
  });

  test("a drill that an admin plants is an ordinary ask, until the reviewer decides", async () => {
    const { run, refund, signIn, ben, url } = await open({ on: false });
    await run(refund(400, "c_1"));
    const admin = await signIn("cat@example.com", "/insights");
    await press(admin, "Turn drills on");
    await press(admin, "Plant a drill");
    await admin.getByLabel("What is wrong").selectOption("target");
    await press(admin, "Plant a drill");
    await admin.getByRole("cell", { name: "Waiting" }).waitFor();

    const [{ id }] = (await ben.list({ state: "pending" })).items;
    const phone = { locale: "pt-BR", colorScheme: "dark", viewport: { width: 390, height: 700 } };
    const page = await signIn("ben@example.com", `/actions/${id}`, phone);
    await page.getByRole("button", { name: "Aprovar", exact: true }).waitFor();
    for (const path of ["inbox", `actions/${id}`, `actions/${id}/status`]) {
      const reply = await page.request.get(`${url}/console/${path}`);
      expect([reply.status(), await reply.text()]).toEqual([
        200,
        expect.not.stringMatching(/drill|simulado|cat@/i),
      ]);
    }
    await press(page, "Aprovar");
    const told = page.getByRole("alert").filter({ hasText: "Isto foi um simulado" });
    const { y, height } = await told.boundingBox();
    expect(y + height).toBeLessThan((await page.locator(".bar").boundingBox()).y);
    await expectAccessible(page);
    await admin.getByRole("row", { name: "Missed The wrong target ben@example.com" }).waitFor();
  });

  test("a reviewer who rejects a drill in bulk is told too", async () => {
    const { written, refund, signIn, stateOf } = await open();
    const real = await refund(300, "c_2");
    await written();
    const page = await signIn("ben@example.com", "/");
    for (const name of ["c_1", "c_2"]) await page.getByRole("checkbox", { name }).check();
    await press(page, "Reject…");
    await press(page, "Reject 2 actions");
    await page.getByText("This was a drill, and it was caught").waitFor();
    expect(await stateOf(real)).toBe("rejected");
  });

  test("a reviewer marks an incident, which Insights lists in Portuguese on a phone", async () => {
    const { run, refund, signIn, gate } = await open();
    await run(refund(400));
    const { id } = await run(refund(20, "c_2"));
    const page = await signIn("ben@example.com", `/actions/${id}`);
    await press(page, "Mark as an incident");
    await page.getByLabel("What went wrong").fill("A closed account.");
    await press(page, "Mark as an incident");
    await page.getByRole("button", { name: "Take the mark back" }).waitFor();
    expect(await page.getByRole("link", { name: "Insights" }).count()).toBe(0);

    await gate.advance(1);
    const phone = { locale: "pt-BR", viewport: { width: 360, height: 700 } };
    const admin = await signIn("cat@example.com", "/insights", phone);
    await admin.getByRole("row", { name: "refund Sem supervisão" }).waitFor();
    expect(await admin.evaluate("document.documentElement.scrollWidth")).toBe(360);
    await expectAccessible(admin);
  });
});
