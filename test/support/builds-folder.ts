import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives each run an empty folder for the builds that its suites share. */
export default function setup(project) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askfirst-builds-")));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  project.provide("builds", folder);
  project.onTestsRerun(() => {
    remove();
    mkdirSync(folder);
  });
  return remove;
}
