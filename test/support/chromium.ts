import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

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
