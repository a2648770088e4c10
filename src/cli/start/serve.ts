import { once } from "node:events";
import { Option } from "commander";
import { readChannelsConfig } from "../../channels/config.ts";
import { openChannels } from "../../channels/open.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { describePolicy } from "../../gate/activate.ts";
import type { Core } from "../../gate/core.ts";
import { NO_SITE, passkeySite, usesPasskeys } from "../../gate/passkeys/ceremony.ts";
import { declareProvider } from "../../gate/sign-in.ts";
import { escapeHidden } from "../../json/quote.ts";
import type { Extension } from "../../server/app.ts";
import { consoleExtension } from "../../server/console/extension.ts";
import { consoleGreeting } from "../../server/console/first-link.ts";
import { consoleSettings } from "../../server/console/settings.ts";
import { stderrLog, traceOf } from "../../server/log.ts";
import { type RunningServer, startServer } from "../../server/start.ts";
import type { Define } from "../commands.ts";
import { note, print } from "../output.ts";
import { loadWithWarnings } from "../policy/apply.ts";
import { untilStopped } from "../signals.ts";
import { withStore } from "../store.ts";
import { wholeNumber } from "../values.ts";

interface ServeOptions {
  port: number;
  host: string;
  maxPending?: number;
  rateLimit?: number;
  maxQueued?: number;
  maxQueuedMib?: number;
  drain: number;
}

export const serve: Define = (command) => {
  command
    .addOption(
      new Option("--port <n>", "0 takes any free port")
        .default(8080)
        .argParser(wholeNumber(0, 65_535)),
    )
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option(
      "--max-pending <n>",
      "the most asks that one agent may have open (default: 1000)",
      wholeNumber(1),
    )
    .option(
      "--rate-limit <n>",
      "requests a second for each credential; 0 for no limit (default: 1000)",
      wholeNumber(0),
    )
    .option("--max-queued <n>", "the most writes that may wait (default: 10000)", wholeNumber(1))
    .option(
      "--max-queued-mib <n>",
      "the most that they may hold (default: 64)",
      wholeNumber(1, 65_536),
    )
    .option(
      "--drain <seconds>",
      "on a signal, serve on this long, not ready",
      wholeNumber(0, 600),
      0,
    )
    .action(async (options: ServeOptions) => {
      const policy = await loadWithWarnings(command);
      const { maxPending, maxQueued, maxQueuedMib } = options;
      const maxQueuedBytes = maxQueuedMib && maxQueuedMib * 1024 * 1024;
      const store = { policy, create: true, maxPending, maxQueued, maxQueuedBytes };
      await untilStopped(({ signal }) =>
        withStore(command, (core) => serveUntil(signal, core, options), store),
      );
    });
};

async function serveUntil(stopped: AbortSignal, core: Core, options: ServeOptions): Promise<void> {
  // Whatever runs beside the server goes on this list. They close in reverse, before the store.
  const running: { close(): Promise<void> }[] = [];
  core.upkeep.report = ({ job, stake, error }) =>
    stderrLog().error({ job, error: traceOf(error) }, stake);
  try {
    const settings = consoleSettings(process.env);
    const reviewConsole = consoleExtension(core, settings);
    const channels = await openChannels(core, readChannelsConfig(process.env), stderrLog());
    running.push(channels);
    const givenUrl = core.publicUrl;
    const server = await listen(core, options, [reviewConsole, channels.extension]);
    running.push(server);
    if (usesPasskeys(await core.policy())) {
      const site = passkeySite(core);
      if (!site) note(`warning: Nobody can approve what needs a passkey. ${NO_SITE}`);
      core.publicUrl = givenUrl ?? site ?? server.url;
    }
    if (await declareProvider(core, settings.oidc)) {
      note(
        "warning: ASKFIRST_OIDC_ISSUER is not set, so the provider no longer decides who gets in.",
      );
    }
    await core.announce(core.publicUrl ?? server.url);
    for (const warning of await channels.start()) note(`warning: ${warning}`);
    const { warnings, welcome } = await consoleGreeting(core);
    for (const warning of warnings) note(`warning: ${warning}`);
    const follows = escapeHidden(`It follows ${describePolicy(await core.policy())}.`);
    // The welcome may hold a sign-in link, which must stay out of the log.
    print([`askfirst is listening on ${server.url}`, follows, ...welcome].join("\n"));
    if (!stopped.aborted) await once(stopped, "abort");
    stderrLog().info("stopping");
  } finally {
    for (const part of running.reverse()) await part.close();
  }
}

async function listen(
  core: Core,
  { port, host, rateLimit, drain }: ServeOptions,
  extensions: Extension[],
): Promise<RunningServer> {
  try {
    return await startServer(core, { port, host, rateLimit, drainMs: drain * 1000, extensions });
  } catch (cause) {
    if (!(cause instanceof Error && "syscall" in cause)) throw cause;
    const message = `Cannot listen (${messageOf(cause)}). Choose another --port or --host.`;
    throw new AskfirstError("invalid_request", message, { cause });
  }
}
