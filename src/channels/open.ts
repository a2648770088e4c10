import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { ChannelName } from "../actions/notice.ts";
import { messageOf } from "../fault.ts";
import type { Core } from "../gate/core.ts";
import type { Person } from "../people/person.ts";
import type { Extension } from "../server/app.ts";
import { CHECKPOINT, type ChannelsConfig } from "./config.ts";
import type { Courier } from "./courier.ts";
import { Sender } from "./sender.ts";
import type { Slack } from "./slack/open.ts";
import { Staffing, wordShortfall } from "./staffing.ts";
import { keepOn, turnOn } from "./subscriptions.ts";
import { webhookCourier } from "./webhook.ts";

const UPKEEP_EVERY_MS = 5000;
const TIDY_EVERY_MS = 60_000;
const KEEP_UNSENT_MS = 30 * 86_400_000;

export interface CheckResult {
  channel: ChannelName;
  step: string;
  ok: boolean;
  problem?: string | undefined;
}

/** Loads a channel's library only if the channel is configured. Nothing is sent until `start`. */
export async function openChannels(
  core: Core,
  config: ChannelsConfig,
  log: Logger,
): Promise<Channels> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const couriers = new Map<ChannelName, Courier>();
  const slack =
    config.slack &&
    (await import("./slack/open.ts")).openSlack(core, config.slack, log, stop.signal);
  if (slack) couriers.set("slack", slack.courier);
  if (config.email) {
    couriers.set(
      "email",
      (await import("./email/courier.ts")).emailCourier(core, config.email, stop.signal),
    );
  }
  if (config.webhook) couriers.set("webhook", webhookCourier(core, config.webhook, stop.signal));
  return new Channels({ core, config, log, couriers, slack, stop });
}

interface Parts {
  core: Core;
  config: ChannelsConfig;
  log: Logger;
  couriers: ReadonlyMap<ChannelName, Courier>;
  slack: Slack | undefined;
  /** Cuts off the requests that outlast the grace of `close`. */
  stop: AbortController;
}

/** What a server runs to reach people and programs: a sender for each channel, and their upkeep. */
export class Channels {
  readonly extension: Extension;
  readonly #parts: Parts;
  readonly #staffing: Staffing;
  readonly #hasPublicUrl: boolean;
  readonly #closing = new AbortController();
  #senders: Sender[] = [];
  #loops: Promise<unknown>[] = [];
  #tidiedAt = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#hasPublicUrl = parts.core.publicUrl !== undefined;
    this.#staffing = new Staffing(parts.core);
    this.extension = { outer: parts.slack?.mount };
  }

  /**
   * Has every process on the store write notices for these channels, and starts to send them.
   * Links need the gate's address, so the server must be listening. Returns what to warn of.
   */
  async start(): Promise<string[]> {
    const { core, config, couriers, log, slack } = this.#parts;
    const warnings = (await turnOn(core, config))
      .filter(({ channel }) => !couriers.has(channel))
      .map(({ channel }) => wordUnconfigured(channel));
    if ((config.slack || config.email) && !this.#hasPublicUrl) {
      warnings.push(`ASKFIRST_PUBLIC_URL is not set, so links start with ${core.publicUrl}.`);
    }
    warnings.push(...(await this.#staffing.news()).map(wordShortfall));
    this.#senders = [...couriers].map(([name, courier]) => new Sender(core, name, courier, log));
    this.#loops = [this.#keepUp(), ...(slack ? [slack.listen(this.#closing.signal)] : [])];
    return warnings;
  }

  /** Resolves when every click has been dealt with and nothing more is due. */
  async idle(): Promise<void> {
    await this.#parts.slack?.idle();
    await Promise.all(this.#senders.map((sender) => sender.idle()));
  }

  /** Runs every few seconds by itself. */
  async upkeep(): Promise<void> {
    const { core, config, log } = this.#parts;
    await keepOn(core, config);
    for (const shortfall of await this.#staffing.news()) {
      log.warn(shortfall, wordShortfall(shortfall));
    }
    if (config.webhook?.events.includes(CHECKPOINT)) {
      await core.outbox.queueCheckpoints(CHECKPOINT, core.now(), config.webhook.checkpointEvery);
    }
    const now = core.now();
    if (now - this.#tidiedAt < TIDY_EVERY_MS) return;
    this.#tidiedAt = now;
    await core.outbox.tidy(now, now - KEEP_UNSENT_MS);
  }

  /** Sends a real message through each channel, past the outbox. */
  async test(tenant: string, person: Pick<Person, "email"> | undefined): Promise<CheckResult[]> {
    const perChannel = [...this.#parts.couriers].map(async ([channel, courier]) => {
      const results: CheckResult[] = [];
      for (const { step, run } of courier.checks(tenant, person)) {
        const problem = await run().then(() => undefined, messageOf);
        results.push({ channel, step, ok: problem === undefined, problem });
      }
      return results;
    });
    return (await Promise.all(perChannel)).flat();
  }

  async close(graceMs = 5000): Promise<void> {
    const { slack, stop } = this.#parts;
    this.#closing.abort();
    const grace = sleep(graceMs, undefined, { ref: false });
    await Promise.all([
      Promise.race([Promise.all([slack?.idle(), ...this.#loops]), grace]),
      ...this.#senders.map((sender) => sender.close(graceMs)),
    ]);
    stop.abort();
  }

  async #keepUp(): Promise<void> {
    const { signal } = this.#closing;
    while (await sleep(UPKEEP_EVERY_MS, true, { signal, ref: false }).catch(() => false)) {
      await this.#parts.core.upkeep.run("outbox", () => this.upkeep());
    }
  }
}

function wordUnconfigured(channel: ChannelName): string {
  const next = `Its notices wait for a server that has it; "askfirst channels off ${channel}" ends that.`;
  return `The ${channel} channel is on, but is not configured here. ${next}`;
}
