import { pino } from "pino";
import { coreOf, type Gate } from "../gate/gate.ts";
import { DEFAULT_TENANT, operator } from "../people/actor.ts";
import { consoleExtension } from "../server/console/extension.ts";
import { LINK_LIFETIME_MS, signInLink } from "../server/console/link.ts";
import { startServer } from "../server/start.ts";
import { REVIEWER } from "./stage.ts";

/** Serves the demo's gate on loopback, and gives the reviewer's way in. */
export async function openConsole(
  gate: Gate,
  port: number,
  files?: string,
): Promise<{ link: string; close(): Promise<void> }> {
  const core = coreOf(gate);
  const log = pino({ level: "error" }, process.stderr);
  const { url, close } = await startServer(core, {
    port,
    log,
    extensions: [consoleExtension(core, { files })],
  });
  const secret = await core.issue(
    operator(DEFAULT_TENANT, "cli"),
    REVIEWER,
    "link",
    LINK_LIFETIME_MS,
  );
  return { link: signInLink(url, secret), close };
}
