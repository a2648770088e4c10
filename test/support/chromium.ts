import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
export const executablePath = [process.env.CHROMIUM, ...onPath].find(
  (path) => path && existsSync(path),
);

export const NO_CHROMIUM = "needs Chromium: install chromium, or set CHROMIUM to its path";

/** Under CI a suite runs all the same, and fails. */
export const skipsBrowser = !executablePath && !process.env.CI;

export const launchChromium = () =>
  chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    // With no graphics card Chromium emulates one, which takes a third of a test's time.
    args: ["--disable-gpu", "--disable-software-rasterizer"],
  });
