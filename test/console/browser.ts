import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { SETTLE_MS } from "../../console/src/app/steady.ts";
import { buildConsole } from "../support/build.ts";
import { executablePath, launchChromium, NO_CHROMIUM, skipsBrowser } from "../support/chromium.ts";
import { ANA, openSite } from "./site.ts";

export const screens = [
  { locale: "en", width: 1280, colorScheme: "light" },
  { locale: "pt-BR", width: 360, colorScheme: "dark" },
  { locale: "en", width: 360, colorScheme: "light" },
  { locale: "pt-BR", width: 1280, colorScheme: "dark" },
];

let browser = null;
let files = "";
/** A window is slow to open. Each site has its own port, and so its own storage. */
const idle = new Map();

/** Runs a suite with Chromium and a fresh build of the console, kept apart from `dist`. */
export function inChromium(suite) {
  describe("in Chromium", () => {
    if (!executablePath) {
      if (skipsBrowser) return void test.skip(NO_CHROMIUM);
      return void test("there is a browser", () => expect.fail(NO_CHROMIUM));
    }
    beforeAll(async () => {
      files = await buildConsole();
      browser = await launchChromium();
    });
    afterAll(async () => {
      idle.clear();
      await browser?.close();
    });
    suite();
  });
}

export const builtFiles = () => files;

/** Controls settle after the page's `settleMs`, and otherwise at once: the waits would add minutes. */
const SETTLING = `{
  const later = window.setTimeout;
  window.setTimeout = (work, ms, ...rest) =>
    later(work, ms === ${SETTLE_MS} ? (window.settleMs ?? 0) : ms, ...rest);
}`;

async function newContext({ width, ...device }) {
  const viewport = { width, height: 800 };
  const context = await browser.newContext({
    ...device,
    viewport,
    timezoneId: "America/Sao_Paulo",
  });
  await context.addInitScript(SETTLING);
  return context;
}

/** A page that fails its test on a script error, a dialog, a breach of the content policy or an outside request. */
export async function newPage(screen = screens[0]) {
  const { width } = screen;
  const context = idle.get(screen) ?? (await newContext(screen));
  idle.delete(screen);
  context.setDefaultTimeout(60_000);
  const page = context.pages()[0] ?? (await context.newPage());
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("dialog", (dialog) => mishaps.push(`dialog: ${dialog.message()}`));
  page.on(
    "console",
    (line) => /Content.Security.Policy/i.test(line.text()) && mishaps.push(line.text()),
  );
  page.on(
    "request",
    (sent) =>
      ["127.0.0.1", "localhost"].includes(new URL(sent.url()).hostname) || mishaps.push(sent.url()),
  );
  onTestFinished(async () => {
    await page.goto("about:blank");
    for (const event of ["pageerror", "dialog", "console", "request"])
      page.removeAllListeners(event);
    await context.clearCookies();
    await idle.get(screen)?.close();
    idle.set(screen, context);
    expect(mishaps).toEqual([]);
  });
  const button = (name) => {
    const within = page.locator("[role=dialog], body:not(:has([role=dialog]))");
    return within.getByRole("button", { name, exact: true });
  };
  return {
    page,
    button,
    press: (name) => button(name).click(),
    fill: (label, text) => page.getByLabel(label, { exact: true }).fill(text),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** No serious finding by axe, and nothing wider than the screen. */
    async looksRight() {
      await page.locator(".loading, [aria-disabled=true]").first().waitFor({ state: "detached" });
      const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
      const { violations } = await axe.analyze();
      const serious = violations.filter(
        ({ impact }) => impact === "serious" || impact === "critical",
      );
      expect(serious.map(({ nodes: [node] }) => `${node.html} ${node.failureSummary}`).join()).toBe(
        "",
      );
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(
        width,
      );
    },
  };
}

/** A site, and a page on which Ana has signed in. */
export async function signedIn(screen, options) {
  const site = await openSite({ files, ...options });
  const reviewer = await newPage(screen);
  const [name, value] = (await site.as(ANA)).cookie.split("=");
  await reviewer.page.context().addCookies([{ name, value, url: site.url }]);
  const visit = (path) => reviewer.page.goto(site.url + path);
  return { ...reviewer, site, visit, open: ({ id }) => visit(`/actions/${id}`) };
}
