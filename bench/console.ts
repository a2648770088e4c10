import { pathToFileURL } from "node:url";
import { pino } from "pino";
import { chromium } from "playwright-core";
import { coreOf } from "../src/gate/gate.ts";
import { definePolicy, openGate } from "../src/index.ts";
import { operator } from "../src/people/actor.ts";
import { consoleExtension } from "../src/server/console/extension.ts";
import { signInLink } from "../src/server/console/link.ts";
import { startServer } from "../src/server/start.ts";

const PENDING = 10_000;
const BATCH = 500;
const REVIEWER = "reviewer@example.com";

const policy = definePolicy({
  version: 1,
  classes: { money: { approvers: "finance" } },
  tools: {
    refund: {
      class: "money",
      args: { customer: "string", amount: { type: "money", currency: "USD" }, note: "string" },
      target: "customer",
    },
  },
});

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return Math.round(performance.now() - started);
}

/** Times the built console in Chromium, over loopback. Run "npm run build" first. */
export async function benchConsole() {
  const gate = await openGate({ policy, data: ":memory:", maxPending: PENDING + 1 });
  const core = coreOf(gate);
  const extensions = [consoleExtension(core)];
  const server = await startServer(core, { extensions, log: pino({ level: "error" }) });
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  });
  try {
    await gate
      .admin()
      .addPerson({ email: REVIEWER, roles: ["finance"], locale: "en", timeZone: "UTC" });
    const agent = gate.agent("bot");
    const ask = (customer: string, note = "") =>
      agent.propose({ tool: "refund", args: { customer, amount: 400, note } }, customer);
    for (let from = 0; from < PENDING; from += BATCH) {
      await Promise.all(Array.from({ length: BATCH }, (_, at) => ask(`c_${from + at}`)));
    }
    const page = await browser.newPage();
    await page.goto(
      signInLink(server.url, await core.issue(operator("default", "cli"), REVIEWER, "link")),
    );
    await page.getByRole("button").click();
    const row = page.locator(".row").first();
    await row.waitFor();
    const firstLoadBytes = await page.evaluate<number>(
      "document.fonts.ready.then(() => performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0))",
    );
    const inboxMs = await timed(() => page.reload().then(() => row.waitFor()));
    const searchForLastMs = await timed(async () => {
      await page.getByRole("searchbox").fill(`c_${PENDING - 1}`);
      await page.getByRole("link", { name: `c_${PENDING - 1}` }).waitFor();
    });

    const large = await ask("large", "lorem ipsum ".repeat(87_382));
    const showAll = page.getByRole("button", { name: "Show the full text" });
    const openMegabyteMs = await timed(() =>
      page.goto(large.url ?? "").then(() => showAll.waitFor()),
    );
    const showMegabyteMs = await timed(async () => {
      await showAll.click();
      await page.locator(".scrolled > div").last().scrollIntoViewIfNeeded();
    });
    return { firstLoadBytes, inboxMs, searchForLastMs, openMegabyteMs, showMegabyteMs };
  } finally {
    await browser.close();
    await server.close();
    await gate.close();
  }
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? "").href) {
  console.log(await benchConsole());
}
