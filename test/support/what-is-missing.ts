import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const lacks = (program) => spawnSync(program, ["--version"]).status !== 0;

/** The default reporter hides why a test was skipped, so each run ends by saying what to install. */
export default function setup() {
  // Under CI, a suite that lacks a program fails with its own message.
  if (process.env.CI) return;
  return async () => {
    const { NO_CHROMIUM, skipsBrowser } = await import("./chromium.ts");
    const { canStartCluster, hasPostgres, NO_POSTGRES } = await import("./postgres.ts");
    const notes = [
      !hasPostgres && NO_POSTGRES,
      hasPostgres &&
        !canStartCluster &&
        "Tests that stop PostgreSQL are skipped: install postgresql.",
      skipsBrowser && `Browser tests are skipped. Each ${NO_CHROMIUM}.`,
      lacks("python3") && "The Python example is skipped: install python3.",
      lacks("script") && "Terminal tests are skipped: install util-linux's script.",
      !existsSync("../shared") && "Tests on outside data are skipped: there is no ../shared.",
    ];
    for (const note of notes.filter(Boolean)) console.warn(note);
  };
}
