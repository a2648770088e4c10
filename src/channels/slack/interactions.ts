import { setTimeout as sleep } from "node:timers/promises";
import type { WebClient } from "@slack/web-api";
import type { Logger } from "pino";
import { z } from "zod";
import { AskfirstError } from "../../fault.ts";
import type { Core } from "../../gate/core.ts";
import { admitFromSlack } from "../../gate/sign-in.ts";
import { sha256 } from "../../grants/digest.ts";
import type { Locale } from "../../policy/locale.ts";
import { readerOf } from "../../policy/policy.ts";
import { words } from "../../words/index.ts";
import { readerOfPerson } from "../audience.ts";
import type { SlackConfig } from "../config.ts";
import { remark, type Subject, subjectShape, verbs } from "./blocks.ts";
import { logLineOf } from "./client.ts";
import { Deciding } from "./decide.ts";
import type { Members } from "./members.ts";
import { type Modal, textModal } from "./modal.ts";

/** Slack allows three seconds, the way there and back included. */
const ACKNOWLEDGE_WITHIN_MS = 1500;
/** Lets an acknowledgement reach Slack before the update that must replace it. */
const AFTER_ACKNOWLEDGING_MS = 1000;
/** Far longer than a signature is accepted. */
const REMEMBER_FOR_MS = 3_600_000;

const subjectField = z
  .string()
  .transform((text): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return undefined;
    }
  })
  .pipe(subjectShape);
const common = { user: z.object({ id: z.string() }), trigger_id: z.string() };
const inputState = z.object({
  value: z.string().nullish(),
  selected_option: z.object({ value: z.string() }).nullish(),
});
const click = z.object({
  ...common,
  type: z.literal("block_actions"),
  channel: z.object({ id: z.string() }).optional(),
  view: z.object({ id: z.string() }).optional(),
  actions: z.tuple([z.object({ action_id: z.enum(verbs), value: subjectField })]),
});
const submission = z.object({
  ...common,
  type: z.literal("view_submission"),
  view: z.object({
    id: z.string(),
    callback_id: z.enum(verbs),
    private_metadata: subjectField,
    state: z.object({ values: z.record(z.string(), z.object({ value: inputState })) }),
  }),
});
const interaction = z.discriminatedUnion("type", [click, submission]);

/** The body of the acknowledgement, if it has one. */
export type Acknowledgement = { response_action: "update"; view: Modal } | undefined;

export interface SlackParts {
  core: Core;
  config: SlackConfig;
  web: WebClient;
  members: Members;
  log: Logger;
}

/** Answers clicks and forms, by whichever way they came. Slow work goes on after the answer. */
export class Interactions {
  readonly #parts: SlackParts;
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(parts: SlackParts) {
    this.#parts = parts;
  }

  /** The caller has made sure that the payload is Slack's. Throws if it has been seen before. */
  async handle(payload: unknown): Promise<Acknowledgement> {
    // A link button reports its click too, and needs nothing but the acknowledgement.
    const event = interaction.safeParse(payload).data;
    if (!event) return undefined;
    const late = sleep(ACKNOWLEDGE_WITHIN_MS, undefined, { ref: false });
    const fresh = this.#refuseReplay(event.trigger_id);
    if (event.type === "block_actions") {
      this.#keep(fresh.then(() => this.#onClick(event)));
      return Promise.race([fresh, late]);
    }

    const { id, callback_id, private_metadata: subject, state } = event.view;
    const typed = Object.entries(state.values).map(([block, { value: input }]) => [
      block,
      input.selected_option?.value ?? input.value ?? "",
    ]);
    const next = fresh.then(() =>
      this.#as(event.user.id, subject, textModal, (deciding) =>
        deciding.submit(callback_id, Object.fromEntries(typed)),
      ),
    );
    const locale = this.#localeOf(subject);
    const view = await Promise.race([next, late]);
    if (view) return { response_action: "update", view };
    this.#keep(
      Promise.all([next, sleep(AFTER_ACKNOWLEDGING_MS)]).then(([view]) =>
        this.#parts.web.views.update({ view_id: id, view }),
      ),
    );
    return {
      response_action: "update",
      view: working(await Promise.race([locale, "en" as const])),
    };
  }

  async idle(): Promise<void> {
    while (this.#underWay.size > 0) await Promise.all(this.#underWay);
  }

  async #refuseReplay(trigger: string): Promise<undefined> {
    const { outbox, now } = this.#parts.core;
    if ((await outbox.memos.count(`slack ${sha256(trigger)}`, now() + REMEMBER_FOR_MS)) === 1)
      return;
    throw new AskfirstError("unauthorized", "This request from Slack has been seen before.");
  }

  async #onClick(event: z.output<typeof click>): Promise<void> {
    const { web } = this.#parts;
    const { user, channel, trigger_id, actions } = event;
    const [{ action_id: verb, value: subject }] = actions;
    if (verb === "approve") {
      const say = (_locale: Locale, text: string) => remark(text);
      const reply = await this.#as(user.id, subject, say, (deciding) => deciding.approveAtOnce());
      if (!reply || !channel) return;
      await web.chat.postEphemeral({ channel: channel.id, user: user.id, ...reply });
      return;
    }

    // A trigger lasts three seconds, so the modal opens before anything is looked up.
    const opened =
      event.view ??
      (await web.views.open({ trigger_id, view: working(await this.#localeOf(subject)) })).view;
    const view = await this.#as(user.id, subject, textModal, (deciding) => deciding.open(verb));
    await web.views.update({ view_id: opened?.id ?? "", view });
  }

  /** Does the work as the person whom the member stands for, or says why it could not be done. */
  async #as<Result>(
    slackId: string,
    subject: Subject,
    say: (locale: Locale, text: string) => Result,
    work: (deciding: Deciding) => Promise<Result>,
  ): Promise<Result> {
    const { core, config, members } = this.#parts;
    let locale: Locale = "en";
    let deciding: Deciding | undefined;
    try {
      // An audited refusal would otherwise start a log for a tenant that this store has never had.
      if (!(await core.records.action(subject.tenant, subject.id))) {
        return say(locale, words[locale].slack.unknownAction);
      }
      const email = await members.emailOf(slackId);
      const people = await core.records.people(subject.tenant);
      const person = people.find((each) => each.email === email);
      const reader = person
        ? await readerOfPerson(core, person)
        : readerOf(await core.policy(), subject.tenant);
      locale = reader.locale;
      if (person && !(await admitFromSlack(core, person))) {
        return say(locale, words[locale].slack.signInAgain(core.publicUrl ?? ""));
      }
      deciding = new Deciding(core, config, { slackId, person, reader }, subject);
      return await work(deciding);
    } catch (error) {
      const why = await deciding?.whyRefused(error).catch(() => undefined);
      if (why === undefined) this.#report(error);
      return say(locale, why ?? words[locale].slack.failed);
    }
  }

  #localeOf({ tenant }: Subject): Promise<Locale> {
    return this.#parts.core.policy().then(
      (policy) => readerOf(policy, tenant).locale,
      () => "en",
    );
  }

  #keep(work: Promise<unknown>): void {
    const kept: Promise<unknown> = work
      .catch((error) => this.#report(error))
      .then(() => this.#underWay.delete(kept));
    this.#underWay.add(kept);
  }

  #report(cause: unknown): void {
    this.#parts.log.warn(logLineOf(cause), "click not answered");
  }
}

function working(locale: Locale): Modal {
  return textModal(locale, words[locale].slack.working);
}
