import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { RunningServer } from "../../server/start.ts";
import { targetApp } from "./app.ts";
import type { Target } from "./target.ts";

/** Loopback only: it asks for no credential, and may hold the key of a paid model. */
export async function listen(target: Target, port: number): Promise<RunningServer> {
  const listener = getRequestListener(targetApp(target).fetch, { overrideGlobalObjects: false });
  const server = createServer(listener);
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
