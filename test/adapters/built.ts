import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const tsc = join(root, "node_modules/.bin/tsc");

/** The package as users get it, built from today's source in a folder of its own. */
export function builtPackage() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-built-")));
  beforeAll(() => {
    execFileSync(tsc, ["--noCheck", "--declaration", "false", "--outDir", join(folder, "dist")], {
      cwd: root,
    });
    copyFileSync(join(root, "package.json"), join(folder, "package.json"));
    symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return { folder, main: join(folder, "dist/cli/main.js") };
}
