import type { Logger } from "pino";
import type { Core } from "../../gate/core.ts";
import type { App } from "../../server/context.ts";
import type { SlackConfig } from "../config.ts";
import type { Courier } from "../courier.ts";
import { clientOptions, slackClient } from "./client.ts";
import { SlackCourier } from "./courier.ts";
import { mountInteractions } from "./http.ts";
import { Interactions } from "./interactions.ts";
import { Members } from "./members.ts";

export interface Slack {
  courier: Courier;
  /** Adds the route for clicks, if there is a signing secret. */
  mount(app: App): void;
  /** Takes clicks by Socket Mode until `closing` aborts, if there is an app token. */
  listen(closing: AbortSignal): Promise<void>;
  /** Resolves when every acknowledged click has been dealt with. */
  idle(): Promise<void>;
}

export function openSlack(
  core: Core,
  config: SlackConfig,
  log: Logger,
  stopped: AbortSignal,
): Slack {
  const { signingSecret, appToken } = config;
  const web = slackClient(config, stopped);
  const members = new Members(web);
  const interactions = new Interactions({ core, config, web, members, log });
  return {
    courier: new SlackCourier(core, config, web, members),
    mount(app) {
      if (signingSecret) mountInteractions(app, signingSecret, interactions);
    },
    async listen(closing) {
      if (!appToken) return;
      const { listenBySocket } = await import("./socket.ts");
      const options = { appToken, clientOptions: clientOptions(config, closing) };
      await listenBySocket(options, interactions, log, closing);
    },
    idle: () => interactions.idle(),
  };
}
