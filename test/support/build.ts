import { execFile } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { inject, vi } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const tsc = join(root, "node_modules/.bin/tsc");

const run = (program, args) =>
  promisify(execFile)(program, args, {
    cwd: root,
    env: { ...process.env, NODE_ENV: "production" },
  });

/** Where this run's build of the package is, or will be. Tests leave `dist` alone. */
export const packageFolder = () => join(inject("builds"), "package");

/** The first suite to ask makes the build, and suites in other processes wait for it. */
async function shared(name, build) {
  const folder = join(inject("builds"), name);
  const verdict = `${folder}.verdict`;
  // A recursive mkdir returns a path only to the caller that made the folder.
  if (mkdirSync(folder, { recursive: true })) {
    const failure = await build(folder).then(
      () => "",
      (error) => `${error.message}\n${error.stdout ?? ""}`,
    );
    writeFileSync(`${verdict}.new`, failure);
    renameSync(`${verdict}.new`, verdict);
  }
  await vi.waitUntil(() => existsSync(verdict), { timeout: 120_000 });
  const failure = readFileSync(verdict, "utf8");
  if (failure) throw new Error(failure);
  return folder;
}

/** The package's code and types, without the console. Inside the folder, `askfirst` resolves to it. */
export function buildPackage() {
  return shared("package", (folder) => {
    copyFileSync(join(root, "package.json"), join(folder, "package.json"));
    symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
    return run(tsc, ["--noCheck", "--outDir", join(folder, "dist")]);
  });
}

/** A copy of a test's program, for which `askfirst` is the build. That starts far sooner than source. */
export async function besideBuild(path) {
  const copy = join(mkdtempSync(join(await buildPackage(), "program-")), basename(path));
  copyFileSync(join(root, path), copy);
  return copy;
}

export function buildConsole() {
  const vite = "node_modules/vite/bin/vite.js";
  return shared("console", (folder) =>
    run(process.execPath, [vite, "build", "console", "--outDir", folder]),
  );
}
