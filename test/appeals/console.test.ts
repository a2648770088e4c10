import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { AxeBuilder } from "@axe-core/playwright";
import { pino } from "pino";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { issueLink } from "../../src/channels/link.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { consoleExtension } from "../../src/server/console/extension.ts";
import { startServer } from "../../src/server/start.ts";
import { MARIA, openAppealsDesk, PIA } from "./desk.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

describe.skipIf(!executablePath && !process.env.CI)("in a browser (needs Chromium on PATH)", () => {
  let browser = null;
  let files = "";
  beforeAll(async () => {
    files = mkdtempSync(join(tmpdir(), "askfirst-console-"));
    const build = ["node_modules/vite/bin/vite.js", "build", "console", "--outDir", files];
    await promisify(execFile)(process.execPath, build, { env: { NODE_ENV: "production" } });
    browser = await chromium.launch({ executablePath });
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(files, { recursive: true, force: true });
  });

  /** Follows the link that a mail would hold. */
  async function signIn({ gate }, email, path, options) {
    const core = coreOf(gate);
    const extensions = [consoleExtension(core, { files })];
    const server = await startServer(core, { extensions, log: pino({ enabled: false }) });
    const context = await browser.newContext(options);
    onTestFinished(() => context.close().then(() => server.close()));
    const page = await context.newPage();
    await page.goto(await issueLink(core, { tenant: "default", email }, path, 60_000));
    await page.getByRole("button", { name: email }).click();
    return page;
  }

  async function expectAccessible(page) {
    // React Aria's announcer still points at the sign-in button for a few seconds.
    const { violations } = await new AxeBuilder({ page })
      .exclude("[data-live-announcer]")
      .analyze();
    expect(violations.map(({ id, nodes }) => `${id} ${nodes[0].html}`)).toEqual([]);
  }

  it("lists appeals by deadline, shows the rule and the inputs, and takes the answer", async () => {
    const desk = await openAppealsDesk();
    const { gate, refund, appeal, bot } = desk;
    const blocked = await refund(9500, "c_88", { facts: { owner: "Acme" } });
    await appeal(blocked, { reason: "I was charged <b>twice</b>.\u202E" });
    await gate.advance("16d");
    await appeal(await refund(40, "c_7"));
    const page = await signIn(desk, PIA, "/appeals", { locale: "en-US" });
    await page.getByText("Overdue").waitFor();
    expect(await page.locator(".row .summary").allInnerTexts()).toEqual([
      "Refund $9,500.00 to c_88",
      "Refund $40.00 to c_7",
    ]);
    await expectAccessible(page);

    await page.getByRole("link", { name: "c_88" }).click();
    await page.getByText("I was charged <b>twice</b>.\\u{202E}").waitFor();
    expect(
      await page.getByRole("listitem").filter({ hasText: "This decided" }).innerText(),
    ).toContain("block the call when the amount is more than $9,000.00");
    expect(await page.locator(".pairs").innerText()).toMatch(/amount\s+\$9,500\.00/);
    const record = page.getByRole("button", { name: "Record the answer" });
    await page.getByText("Overturn", { exact: true }).click();
    expect(await record.isDisabled()).toBe(true);
    await page.getByLabel("Reason").fill("Both charges are real.");
    await expectAccessible(page);
    await record.click();
    await page.getByText("Nothing was run or undone").waitFor();
    expect(await bot.getAppeal(blocked.id)).toMatchObject({
      state: "overturned",
      answer: { by: PIA, reason: "Both charges are real." },
      action: { state: "blocked" },
    });
    await page.reload();
    await page.getByText("Answered late").waitFor();
    await expectAccessible(page);
    await page.getByRole("link", { name: "See the action" }).click();
    await page.getByText("Appeal answered").waitFor();
  });

  it("speaks Portuguese on a phone, and gives the requester no form", async () => {
    const desk = await openAppealsDesk();
    await desk.admin.addPerson({ email: MARIA, roles: ["privacy"], locale: "pt-BR" });
    const { id } = await desk.refund(40, "c_88");
    await desk.appeal({ id }, { reason: "O reembolso veio menor do que o combinado." });
    const viewport = { width: 375, height: 740 };
    const page = await signIn(desk, MARIA, `/appeals/${id}`, { locale: "pt-BR", viewport });
    await page.getByText("O recurso é seu").waitFor();
    await page.getByText("permitir a chamada quando o valor é de no máximo").first().waitFor();
    expect(await page.getByRole("radio").count()).toBe(0);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(viewport.width);
    await expectAccessible(page);
  });
});
