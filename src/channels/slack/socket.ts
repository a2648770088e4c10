import { setTimeout as sleep } from "node:timers/promises";
import { SocketModeClient } from "@slack/socket-mode";
import type { WebClientOptions } from "@slack/web-api";
import type { Logger } from "pino";
import { logLineOf, silent } from "./client.ts";
import type { Interactions } from "./interactions.ts";

const SHORTEST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 30_000;

interface Envelope {
  body: unknown;
  ack(reply?: object): Promise<void>;
}

/**
 * Takes clicks over Socket Mode until `closing` aborts. It reconnects by itself, because the
 * library's own reconnection ends in an unhandled rejection when the network is down.
 */
export async function listenBySocket(
  { appToken, clientOptions }: { appToken: string; clientOptions: WebClientOptions },
  interactions: Interactions,
  log: Logger,
  closing: AbortSignal,
): Promise<void> {
  const warn = (cause: unknown, what: string) => {
    if (!closing.aborted) log.warn(logLineOf(cause), what);
  };

  for (let failures = 0; !closing.aborted; failures++) {
    const options = { appToken, clientOptions, logger: silent, autoReconnectEnabled: false };
    const client = new SocketModeClient(options);
    client.on("interactive", ({ body, ack }: Envelope) =>
      interactions
        .handle(body)
        .then(ack)
        .catch((error) => warn(error, "click not acknowledged")),
    );
    const ended = new Promise((resolve) => client.once("disconnected", resolve));
    const disconnect = () => void client.disconnect();
    closing.addEventListener("abort", disconnect);
    try {
      await client.start();
      log.info({ channel: "slack" }, "socket connected");
      failures = 0;
      await ended;
    } catch (error) {
      warn(error, "socket not connected");
    } finally {
      closing.removeEventListener("abort", disconnect);
    }
    const wait = Math.min(SHORTEST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS);
    await sleep(wait, undefined, { signal: closing }).catch(() => {});
  }
}
