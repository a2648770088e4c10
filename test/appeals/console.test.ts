import { pino } from "pino";
import { expect, it, onTestFinished } from "vitest";
import { issueLink } from "../../src/channels/link.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { consoleExtension } from "../../src/server/console/extension.ts";
import { startServer } from "../../src/server/start.ts";
import { builtFiles, inChromium, newPage, screens } from "../console/browser.ts";
import { MARIA, openAppealsDesk, PIA } from "./desk.ts";

/** Follows the link that a mail would hold. */
async function signIn({ gate }, email, path, screen) {
  const core = coreOf(gate);
  const extensions = [consoleExtension(core, { files: builtFiles() })];
  const server = await startServer(core, { extensions, log: pino({ enabled: false }) });
  onTestFinished(() => server.close());
  const reader = await newPage(screen);
  await reader.page.goto(await issueLink(core, { tenant: "default", email }, path, 60_000));
  await reader.page.getByRole("button", { name: email }).click();
  // React Aria's announcer points at the sign-in button for a while after that has gone.
  await reader.page.waitForURL(`**${path}`);
  await reader.page.reload();
  return reader;
}

inChromium(() => {
  it("lists appeals by deadline, shows the rule and the inputs, and takes the answer", async () => {
    const desk = await openAppealsDesk();
    const { gate, refund, appeal, bot } = desk;
    const blocked = await refund(9500, "c_88", { facts: { owner: "Acme" } });
    await appeal(blocked, { reason: "I was charged <b>twice</b>.\u202E" });
    await gate.advance("16d");
    await appeal(await refund(40, "c_7"));
    const { page, looksRight } = await signIn(desk, PIA, "/appeals", screens[0]);
    await page.getByText("Overdue").waitFor();
    expect(await page.locator(".row .summary").allInnerTexts()).toEqual([
      "Refund $9,500.00 to c_88",
      "Refund $40.00 to c_7",
    ]);
    await looksRight();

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
    await looksRight();
    await record.click();
    await page.getByText("Nothing was run or undone").waitFor();
    expect(await bot.getAppeal(blocked.id)).toMatchObject({
      state: "overturned",
      answer: { by: PIA, reason: "Both charges are real." },
      action: { state: "blocked" },
    });
    await page.reload();
    await page.getByText("Answered late").waitFor();
    await looksRight();
    await page.getByRole("link", { name: "See the action" }).click();
    await page.getByText("Appeal answered").waitFor();
  });

  it("speaks Portuguese on a phone, and gives the requester no form", async () => {
    const desk = await openAppealsDesk();
    await desk.admin.addPerson({ email: MARIA, roles: ["privacy"], locale: "pt-BR" });
    const { id } = await desk.refund(40, "c_88");
    await desk.appeal({ id }, { reason: "O reembolso veio menor do que o combinado." });
    const { page, looksRight } = await signIn(desk, MARIA, `/appeals/${id}`, screens[1]);
    await page.getByText("O recurso é seu").waitFor();
    await page.getByText("permitir a chamada quando o valor é de no máximo").first().waitFor();
    expect(await page.getByRole("radio").count()).toBe(0);
    await looksRight();
  });
});
