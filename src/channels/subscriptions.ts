import { type ChannelName, channelNames, type Subscription } from "../actions/notice.ts";
import type { Core } from "../gate/core.ts";
import { type Subscriptions, subscribe } from "../gate/outbox/subscriptions.ts";
import { DEFAULT_TENANT, operator, system } from "../people/actor.ts";
import { appealAlerts } from "./appeals.ts";
import { alerts } from "./audience.ts";
import { actionEvents, type ChannelsConfig } from "./config.ts";

// A channel is on while the store holds its subscription. Only `turnOff` removes one, so a server
// that lacks a channel's settings loses none of its notices.

/** Turns on the configured channels, with the events that they now name. Returns all that are on. */
export function turnOn(core: Core, config: ChannelsConfig): Promise<Subscriptions> {
  return subscribe(core, system(DEFAULT_TENANT), (stored) =>
    merged(subscriptionsOf(config), stored),
  );
}

/** Leaves alone the events that a server which started later has chosen. */
export function keepOn(core: Core, config: ChannelsConfig): Promise<Subscriptions> {
  return subscribe(core, system(DEFAULT_TENANT), (stored) =>
    merged(stored, subscriptionsOf(config)),
  );
}

export function turnOff(core: Core, name: ChannelName): Promise<Subscriptions> {
  const by = operator(DEFAULT_TENANT, "cli");
  return subscribe(core, by, (stored) => stored.filter(({ channel }) => channel !== name));
}

function subscriptionsOf({ slack, email, webhook }: ChannelsConfig): Subscriptions {
  const all: Subscription[] = [];
  const forPeople = (channel: ChannelName, events: readonly string[]) =>
    all.push({ channel, reaches: "people", events: [...events, ...appealAlerts] });
  if (slack) forPeople("slack", actionEvents);
  if (email) forPeople("email", Object.keys(alerts));
  if (webhook) all.push({ channel: "webhook", reaches: "programs", events: webhook.events });
  return all;
}

function merged(preferred: Subscriptions, others: Subscriptions): Subscriptions {
  const all = [...preferred, ...others];
  return channelNames.flatMap((name) => all.find(({ channel }) => channel === name) ?? []);
}
