import type { NewEntry } from "../actions/draft.ts";
import type { Core } from "../gate/core.ts";
import { type Actor, DEFAULT_TENANT, operator, system } from "../people/actor.ts";
import { type ChannelName, channelNames, type Subscription } from "../store/outbox.ts";
import { readSetting } from "../store/settings.ts";
import { appealAlerts } from "./appeals.ts";
import { alerts } from "./audience.ts";
import { actionEvents, type ChannelsConfig } from "./config.ts";

// A channel is on while the store holds its subscription. Only `turnOff` removes one, so a server
// that lacks a channel's settings loses none of its notices.

type Subscriptions = readonly Subscription[];

/** Turns on the configured channels, with the events that they now name. Returns all that are on. */
export function turnOn(core: Core, config: ChannelsConfig): Promise<Subscriptions> {
  return change(core, system(DEFAULT_TENANT), (stored) => merged(subscriptionsOf(config), stored));
}

/** Leaves alone the events that a server which started later has chosen. */
export function keepOn(core: Core, config: ChannelsConfig): Promise<Subscriptions> {
  return change(core, system(DEFAULT_TENANT), (stored) => merged(stored, subscriptionsOf(config)));
}

export function turnOff(core: Core, name: ChannelName): Promise<Subscriptions> {
  const by = operator(DEFAULT_TENANT, "cli");
  return change(core, by, (stored) => stored.filter(({ channel }) => channel !== name));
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

async function change(
  core: Core,
  actor: Actor,
  next: (stored: Subscriptions) => Subscriptions,
): Promise<Subscriptions> {
  const changes = (stored: Subscriptions) =>
    JSON.stringify(next(stored)) !== JSON.stringify(stored);
  const seen = (await readSetting(core.database, "channels")) ?? [];
  if (!changes(seen)) return seen;
  return core.write({
    actor,
    name: "configure-channels",
    run({ draft }) {
      // Read again under the lock, since another server may be starting too.
      const stored = draft.setting("channels") ?? [];
      const channels = next(stored);
      const note: NewEntry = { event: "channels.configured", actor, details: { channels } };
      if (changes(stored)) draft.putSetting("channels", channels, note);
      return channels;
    },
  });
}
