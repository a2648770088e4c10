import { setTimeout as sleep } from "node:timers/promises";
import { SocketModeClient } from "@slack/socket-mode";
import type { WebClientOptions } from "@slack/web-api";
import type { Logger } from "pino";
import { z } from "zod";
import { logLineOf, silent } from "./client.ts";
import type { Interactions } from "./interactions.ts";

const SHORTEST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 30_000;
/** A click is answered on the connection by which it came, within three seconds. */
const LAST_ANSWER_MS = 3000;

interface Envelope {
  body: unknown;
  ack(reply?: object): Promise<void>;
}

const refreshNotice = z.object({
  type: z.literal("disconnect"),
  reason: z.enum(["warning", "refresh_requested"]),
});

/**
 * Stays open when Slack announces a refresh, and says so. The library does that only together with
 * its own reconnection, which ends in an unhandled rejection when the network is down.
 */
class Connection extends SocketModeClient {
  protected override async onWebSocketMessage(
    ...received: Parameters<SocketModeClient["onWebSocketMessage"]>
  ): Promise<void> {
    if (announcesRefresh(received[0])) this.emit("retiring");
    else await super.onWebSocketMessage(...received);
  }
}

function announcesRefresh(data: string | ArrayBuffer): boolean {
  try {
    const text = typeof data === "string" ? data : new TextDecoder().decode(data);
    return refreshNotice.safeParse(JSON.parse(text)).success;
  } catch {
    return false;
  }
}

/** Takes clicks over Socket Mode until `closing` aborts. At a refresh, two connections overlap. */
export async function listenBySocket(
  { appToken, clientOptions }: { appToken: string; clientOptions: WebClientOptions },
  interactions: Interactions,
  log: Logger,
  closing: AbortSignal,
): Promise<void> {
  const warn = (cause: unknown, what: string) => {
    if (!closing.aborted) log.warn(logLineOf(cause), what);
  };
  const open = new Set<Connection>();
  const close = (client: Connection) => void (open.delete(client) && client.disconnect());
  closing.addEventListener("abort", () => open.forEach(close), { once: true });

  let previous: Connection | undefined;
  for (let failures = 0; !closing.aborted; failures++) {
    const options = { appToken, clientOptions, logger: silent, autoReconnectEnabled: false };
    const client = new Connection(options);
    client.on("interactive", ({ body, ack }: Envelope) =>
      interactions
        .handle(body)
        .then(ack)
        .catch((error) => warn(error, "click not acknowledged")),
    );
    const ended = new Promise<"retiring" | "disconnected">((resolve) => {
      for (const event of ["retiring", "disconnected"] as const) {
        client.once(event, () => resolve(event));
      }
    });
    open.add(client);
    try {
      await client.start();
      log.info({ channel: "slack" }, "socket connected");
      failures = 0;
      if (previous) setTimeout(close, LAST_ANSWER_MS, previous).unref();
      previous = client;
      if ((await ended) === "retiring") continue;
    } catch (error) {
      warn(error, "socket not connected");
    }
    open.delete(client);
    const wait = Math.min(SHORTEST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS);
    await sleep(wait, undefined, { signal: closing }).catch(() => {});
  }
}
