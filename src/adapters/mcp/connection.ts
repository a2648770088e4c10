import {
  type ClientCapabilities,
  isInitializeRequest,
  type Notification,
  type Request,
  type Server,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { JsonObject } from "../../json/value.ts";
import type { Era } from "./face.ts";
import { anyResult, NO_TIMEOUT } from "./upstream.ts";

export interface ConnectionParts {
  face(era: Era): Promise<Server>;
  declare(capabilities: ClientCapabilities): void;
}

/** A connection to one client, in whichever era that client opens it. */
export class Connection {
  /** Resolves when the client has gone. Rejects if the guarded server could not be started. */
  readonly ended: Promise<void>;
  readonly close: () => Promise<void>;
  readonly #ready: Promise<Server>;
  #server: Server | undefined;

  constructor(transport: Transport, { face, declare }: ConnectionParts) {
    let failure: unknown;
    let ready: (server: Server) => void;
    this.#ready = new Promise((resolve) => {
      ready = resolve;
    });

    // The SDK wants the server's capabilities before it reads the client's. The guarded server
    // wants them the other way round, so the opening message is read on its way in.
    const watched: Transport = {
      start: () => transport.start(),
      close: () => transport.close(),
      async send(message, options) {
        if (!(failure instanceof Error && "error" in message))
          return transport.send(message, options);
        await transport.send({ ...message, error: { ...message.error, message: failure.message } });
        return this.close();
      },
    };
    transport.onmessage = (message, extra) => {
      if (!this.#server && isInitializeRequest(message)) {
        const { tasks: _, ...capabilities } = message.params.capabilities;
        declare(capabilities);
      }
      watched.onmessage?.(message, extra);
    };
    this.ended = new Promise((resolve, reject) => {
      transport.onclose = () => {
        watched.onclose?.();
        if (failure) reject(failure);
        else resolve();
      };
    });

    const factory = async ({ era }: { era: Era }) => {
      const server = await face(era).catch((error) => {
        failure = error;
        throw error;
      });
      server.oninitialized = () => ready(server);
      this.#server = server;
      return server;
    };
    this.close = serveStdio(factory, { transport: watched }).close;
  }

  announce(notification: Notification): void {
    this.#server?.notification(notification).catch(() => {});
  }

  /** Puts the guarded server's request to the client, once the client is ready for one. */
  async ask(request: Request, signal: AbortSignal): Promise<JsonObject> {
    return (await this.#ready).request(request, anyResult, { signal, timeout: NO_TIMEOUT });
  }
}
