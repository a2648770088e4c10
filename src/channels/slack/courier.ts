import type { WebClient } from "@slack/web-api";
import type { Notice } from "../../actions/notice.ts";
import type { ActionRecord } from "../../actions/record.ts";
import type { Core } from "../../gate/core.ts";
import type { Person } from "../../people/person.ts";
import type { Reader } from "../../policy/locale.ts";
import { readerOf } from "../../policy/policy.ts";
import { words } from "../../words/index.ts";
import { type AppealAlert, appealAlertOf, appealAlerts, peopleToAnswer } from "../appeals.ts";
import {
  adminsToWarn,
  isAlert,
  maySee,
  missingRoles,
  peopleToAlert,
  REFRESH,
  readerOfPerson,
  rolesToAlert,
  type Situation,
  situationOf,
  UNSTAFFED,
} from "../audience.ts";
import { briefOf } from "../brief.ts";
import type { SlackConfig } from "../config.ts";
import {
  type Addressee,
  type Check,
  type Courier,
  type Delivery,
  DeliveryFailure,
} from "../courier.ts";
import { digestOf } from "../digest.ts";
import { passkeyAlertOf } from "../passkey-alert.ts";
import { linkButton, type Message, remark } from "./blocks.ts";
import { slackChecks } from "./checks.ts";
import { explain, slackCode } from "./client.ts";
import type { Members } from "./members.ts";
import { alertOf, cardOf, digestMessage } from "./message.ts";

/** A role's channel is looked up at each attempt, so that a retry follows a corrected setting. */
const ROLE = "role:";
const KEEP_MESSAGES_MS = 90 * 86_400_000;
/** The next alert then posts the action anew. */
const pastUpdating = ["message_not_found", "cant_update_message", "edit_window_closed"];
const inert = { parse: "none", link_names: false } as const;

interface Destination {
  /** A person's id, or a channel as the operator named it. */
  name: string;
  person?: Person | undefined;
  reader: Reader;
  sees(record: ActionRecord): boolean;
}

/** Keeps one message for each action and destination, and alerts people in its thread. */
export class SlackCourier implements Courier {
  readonly concurrency = 4;
  readonly #core: Core;
  readonly #config: SlackConfig;
  readonly #web: WebClient;
  readonly #members: Members;

  constructor(core: Core, config: SlackConfig, web: WebClient, members: Members) {
    this.#core = core;
    this.#config = config;
    this.#web = web;
    this.#members = members;
  }

  async address(notice: Notice): Promise<Addressee[]> {
    const situation = await situationOf(this.#core, notice);
    if (!situation) return [];
    const { event, tenant } = notice;
    if (appealAlerts.includes(event)) {
      const role = situation.record.appeal?.role ?? "";
      if (this.#channelOf(tenant, role)) return [{ recipient: ROLE + role, event }];
      return peopleToAnswer(this.#core, situation).map(({ id }) => ({ recipient: id, event }));
    }
    const byDestination = new Map<string, Addressee>();
    for (const { destination } of await this.#posted(situation.record.id)) {
      byDestination.set(destination, { recipient: destination, event: REFRESH });
    }
    for (const role of rolesToAlert(situation, event)) {
      const channel = this.#channelOf(tenant, role);
      if (channel) byDestination.set(channel, { recipient: ROLE + role, event });
      for (const { id } of channel ? [] : peopleToAlert(situation, [role])) {
        byDestination.set(id, { recipient: id, event });
      }
    }
    return [...byDestination.values(), ...adminsToWarn(situation, event)];
  }

  async send(delivery: Delivery): Promise<void> {
    const [notice] = delivery;
    const to = await this.#destinationOf(notice);
    const changed = passkeyAlertOf(notice, to.reader);
    if (changed) return to.person && this.#sendAlert(changed, to).catch(explain);
    if (appealAlerts.includes(notice.event)) return this.#sendAppeals(delivery, to).catch(explain);
    const work = delivery.length > 1 ? this.#sendDigest(delivery, to) : this.#sendOne(notice, to);
    await work.catch(explain);
  }

  checks(tenant: string, person: Pick<Person, "email"> | undefined): Check[] {
    const post = (channel: string) => this.#post(channel, remark(words.en.channels.test));
    return slackChecks(this.#config, this.#web, this.#members, { tenant, person, post });
  }

  async #sendDigest(delivery: Delivery, to: Destination): Promise<void> {
    const digest = await digestOf(this.#core, delivery, { ...to, personal: this.#config.personal });
    if (!digest) return;
    const summary = digestMessage(digest, to.reader.locale, this.#core.publicUrl);
    await this.#post(await this.#conversationOf(to), summary);
    // Some of them may have messages from before the flood.
    for (const notice of delivery) await this.#refresh(notice, to);
  }

  async #sendAppeals(delivery: Delivery, to: Destination): Promise<void> {
    const isGone = !to.person && !delivery[0].recipient?.startsWith(ROLE);
    const alert = !isGone && (await appealAlertOf(this.#core, delivery, to.reader, to.person));
    if (alert) await this.#sendAlert(alert, to);
  }

  async #sendAlert(alert: AppealAlert, to: Destination): Promise<void> {
    const url = this.#core.publicUrl;
    const link = url
      ? linkButton(words[to.reader.locale].channels.open, url + alert.path)
      : undefined;
    await this.#post(await this.#conversationOf(to), remark(`${alert.title}. ${alert.lead}`, link));
  }

  async #sendOne(notice: Notice, to: Destination): Promise<void> {
    const { event } = notice;
    const thread = event === UNSTAFFED ? undefined : await this.#refresh(notice, to);
    const situation = await situationOf(this.#core, notice);
    if (!situation || thread?.notice === notice.id) return;
    const { record } = situation;
    if (!isAlert(event, record) || !to.sees(record)) return;
    const say = words[to.reader.locale].channels;
    const brief = await briefOf(this.#core, record, to.reader, this.#config.personal);
    const missing = missingRoles(situation);

    if (event === UNSTAFFED) {
      if (missing.length === 0) return;
      const warning = alertOf(say.alerts[event], brief, say.unstaffed(missing));
      await this.#post(await this.#conversationOf(to), warning);
    } else if (thread) {
      await this.#post(thread.conversation, alertOf(say.alerts[event], brief), thread.ts);
    } else {
      const title = event === "action.pending" ? brief.title : say.alerts[event];
      const card = cardOf({ ...brief, title }, missing);
      const { channel = "", ts = "" } = await this.#post(await this.#conversationOf(to), card);
      const posted = { destination: to.name, conversation: channel, ts, notice: notice.id };
      const keepUntil = (record.expiresAt ?? this.#core.now()) + KEEP_MESSAGES_MS;
      await this.#core.outbox.saveSlackMessage(record.id, posted, keepUntil);
      await this.#refresh(notice, to, record);
    }
  }

  /**
   * Updates the action's message here until it shows the stored state. A change that came while a
   * request was under way is thus never lost, even if another node's update overtook it.
   * Returns the message, if there is one.
   */
  async #refresh(notice: Notice, to: Destination, showing?: ActionRecord) {
    const posted = (await this.#posted(notice.action)).find((m) => m.destination === to.name);
    for (let shown = showing; posted; ) {
      const situation = await situationOf(this.#core, notice);
      if (!situation || JSON.stringify(situation.record) === JSON.stringify(shown)) break;
      const { text, blocks } = await this.#currentMessage(situation, to);
      try {
        const { conversation: channel, ts } = posted;
        await this.#web.chat.update({ channel, ts, text, blocks, ...inert });
      } catch (error) {
        if (pastUpdating.includes(slackCode(error) ?? "")) return undefined;
        throw error;
      }
      shown = situation.record;
    }
    return posted;
  }

  async #currentMessage(situation: Situation, to: Destination): Promise<Message> {
    const { noLongerYours } = words[to.reader.locale].slack;
    if (!to.sees(situation.record)) return remark(noLongerYours);
    const brief = await briefOf(this.#core, situation.record, to.reader, this.#config.personal);
    return cardOf(brief, missingRoles(situation));
  }

  #post(channel: string, { text, blocks }: Message, thread?: string) {
    const quiet = { ...inert, mrkdwn: false, unfurl_links: false, unfurl_media: false };
    const post = { channel, text, blocks, ...quiet };
    // A reply that stayed in its thread would alert nobody.
    return this.#web.chat.postMessage(
      thread ? { ...post, thread_ts: thread, reply_broadcast: true } : post,
    );
  }

  #posted(action: string | null) {
    return this.#core.outbox.slackMessages(action ?? "");
  }

  #channelOf(tenant: string, role: string): string | undefined {
    return this.#config.channels.find((each) => each.tenant === tenant && each.role === role)
      ?.channel;
  }

  async #conversationOf({ name, person }: Destination): Promise<string> {
    return person ? this.#members.idOf(person.email) : name;
  }

  async #destinationOf({ tenant, recipient }: Notice): Promise<Destination> {
    const isRole = recipient?.startsWith(ROLE);
    const name = isRole ? this.#channelOf(tenant, recipient?.slice(ROLE.length) ?? "") : recipient;
    if (!name) {
      const message = "ASKFIRST_SLACK_CHANNELS no longer has a channel for this role.";
      throw new DeliveryFailure(message, { permanent: true });
    }
    const person = (await this.#core.records.people(tenant)).find(({ id }) => id === name);
    if (person) {
      const reader = await readerOfPerson(this.#core, person);
      return { name, person, reader, sees: (record) => maySee(person, record) };
    }
    // Neither a person who was removed nor a channel that was given up is told any more.
    const named = this.#config.channels.some((c) => c.tenant === tenant && c.channel === name);
    return { name, reader: readerOf(await this.#core.policy(), tenant), sees: () => named };
  }
}
