import type { Notification } from "@modelcontextprotocol/client";
import { Catalog, type PolicyViews } from "./catalog.ts";
import type { Settings } from "./options.ts";
import { Proposer } from "./proposer.ts";
import type { Questions } from "./questions.ts";
import { Runner } from "./runner.ts";
import { Upstream, type UpstreamListener } from "./upstream.ts";
import type { UpstreamServer } from "./upstream-transport.ts";

export const TOOLS_CHANGED = "notifications/tools/list_changed";

/** One server, with all that stands between it and the gate. */
export interface Guard {
  upstream: Upstream;
  catalog: Catalog;
  proposer: Proposer;
  runner: Runner;
}

export interface GuardParts extends Settings, Pick<UpstreamListener, "asked"> {
  views: PolicyViews;
  questions: Questions;
  announce(notification: Notification): void;
  toolsChanged(): void;
}

/** With a `name`, the server is one of a gateway's, and its tools are `NAME__TOOL`. */
export function guardOf(server: UpstreamServer, parts: GuardParts, name?: string): Guard {
  const { asked, announce, toolsChanged } = parts;
  let connects = 0;
  const listener: UpstreamListener = {
    asked,
    connected() {
      catalog.forgetOffered();
      // Told at once, a client would list, and so start again, a server that dies on starting.
      if (connects++ > 0) catalog.tools().then(toolsChanged, () => {});
    },
    notified(notification) {
      if (notification.method !== TOOLS_CHANGED) return announce(notification);
      catalog.forgetOffered();
      toolsChanged();
    },
  };
  const withData = "url" in server ? { ...server, data: server.data ?? parts.data } : server;
  const upstream = new Upstream(withData, listener, name);
  const catalog = new Catalog(parts.views, upstream);
  const own = { ...parts, upstream, catalog };
  const runner = new Runner({
    ...own,
    requireCurrent: (action) => proposer.requireSameFile(action),
  });
  const proposer: Proposer = new Proposer({ ...own, runner });
  return { upstream, catalog, proposer, runner };
}
