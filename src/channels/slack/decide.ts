import { findInTenant } from "../../actions/access.ts";
import type { Action } from "../../actions/action.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { revealPersonal } from "../../actions/reveal.ts";
import { approverRoles, obstacleTo } from "../../actions/seats.ts";
import { toolOf } from "../../actions/secrets.ts";
import { requireVoter } from "../../actions/vote.ts";
import { hasCode } from "../../client/retry.ts";
import { AskfirstError } from "../../fault.ts";
import { keyedHash } from "../../gate/context.ts";
import type { Core } from "../../gate/core.ts";
import { hidesPersonal } from "../../messages/view.ts";
import type { Preview } from "../../operations/api.ts";
import type { Actor } from "../../people/actor.ts";
import { actorOf, type Person } from "../../people/person.ts";
import type { Reader } from "../../policy/locale.ts";
import { words } from "../../words/index.ts";
import { type Brief, briefOf } from "../brief.ts";
import type { SlackConfig } from "../config.ts";
import { issueLink } from "../link.ts";
import { button, type Message, remark, type Subject, type Verb } from "./blocks.ts";
import { inputsOf, readForm, type Typed } from "./edit-form.ts";
import { cardOf } from "./message.ts";
import {
  consoleModal,
  editModal,
  type Modal,
  type Returned,
  rejectModal,
  reviewModal,
  textModal,
} from "./modal.ts";

const LINK_LASTS_MS = 15 * 60_000;

/** Whoever pressed a button. With no `person`, they are not in the tenant's directory. */
export interface Clicker {
  slackId: string;
  person: Person | undefined;
  reader: Reader;
}

/** One member's dealings with one revision of an action. The lifecycle's own rules decide. */
export class Deciding {
  readonly #core: Core;
  readonly #config: SlackConfig;
  readonly #clicker: Clicker;
  readonly #subject: Subject;
  readonly #actor: Actor;

  constructor(core: Core, config: SlackConfig, clicker: Clicker, subject: Subject) {
    this.#core = core;
    this.#config = config;
    this.#clicker = clicker;
    this.#subject = subject;
    const { person, slackId } = clicker;
    const { tenant } = subject;
    const id = `slk_${keyedHash(core.keyring, tenant, ["slack", slackId])}`;
    this.#actor = person
      ? actorOf(person, "slack")
      : { kind: "key", id, tenant, name: `Slack member ${slackId}`, roles: [], channel: "slack" };
  }

  /** The button on a message. Returns what to tell them, if the updated message will not. */
  async approveAtOnce(): Promise<Message | undefined> {
    const record = await this.#admit("approve");
    const brief = await briefOf(this.#core, record, this.#clicker.reader, this.#config.personal);
    // A signal may have arisen since the message was posted.
    if (!cardOf(brief).approvable) {
      const review = button("review", words[brief.reader.locale].channels.review, record);
      return remark(this.#say.needsReview, review);
    }
    const action = await this.#approve();
    if (record.drill) return remark(action.reason.message);
    return action.state === "pending" ? remark(this.#say.recorded) : undefined;
  }

  async open(verb: Exclude<Verb, "approve">): Promise<Modal> {
    const blank = { typed: {} };
    if (verb === "reject") return this.#rejectForm(blank);
    const brief = await this.#whole(verb, { shows: true });
    if (brief.action.passkey) return this.#toConsole(brief);
    if (verb === "review") return this.#reviewForm(brief, blank);
    return editModal(brief, blank) ?? this.#toConsole(brief);
  }

  /** Returns what the modal shows next. */
  async submit(verb: Verb, typed: Typed): Promise<Modal> {
    if (verb === "reject") return this.#reject(typed);
    const brief = await this.#whole(verb, { shows: false });
    if (brief.action.passkey || !reviewModal(brief, { typed })) return this.#toConsole(brief);
    if (verb === "edit") return this.#edit(brief, typed);
    try {
      return this.#receipt(await this.#approve(typed.accept));
    } catch (error) {
      if (!hasCode(error, "invalid_request")) throw error;
      // With no field, the flag arose after the form was opened.
      const problem = typed.accept === undefined ? this.#say.needsAcceptance : this.#say.mismatch;
      return this.#reviewForm(brief, { typed, problem });
    }
  }

  /** Why the gate said no, in the member's language. Undefined for a fault that is no refusal. */
  async whyRefused(error: unknown): Promise<string | undefined> {
    if (!(error instanceof AskfirstError)) return undefined;
    const { person, reader } = this.#clicker;
    const say = this.#say;
    if (!person || error.code === "unauthorized") return say.stranger;
    const record = await this.#core.records.action(person.tenant, this.#subject.id);
    if (!record) return undefined;
    switch (error.code) {
      case "stale_revision":
        return say.stale;
      case "passkey_required":
        return error.message;
      case "already_voted":
        return say.voted;
      case "wrong_state":
        if (record.state === "pending") return say.stale;
        return say.settled(words[reader.locale].channels.states[record.state]);
      case "not_eligible": {
        const obstacle = obstacleTo(this.#actor, record, []);
        if (obstacle === "no_role") return say.needsRole(approverRoles(record));
        if (obstacle === "author") return words[reader.locale].changes.own;
        if (obstacle === "acted_for") return say.actedForYou;
        return obstacle === "barred" ? say.raised : say.otherRole;
      }
      default:
        return undefined;
    }
  }

  get #api() {
    return this.#core.api(this.#actor);
  }

  get #say() {
    return words[this.#clicker.reader.locale].slack;
  }

  /** A command, so that a refusal is audited, and so is the showing of personal values. */
  #admit(name: Verb, shows = false): Promise<ActionRecord> {
    const { id, revision } = this.#subject;
    return this.#core.write({
      actor: this.#actor,
      name,
      action: id,
      run(context) {
        const record = findInTenant(context, id);
        // Review shows the present revision, and its form then names that one.
        requireVoter(context, record, name === "review" ? record.revision : revision);
        if (shows && hidesPersonal(record, toolOf(context, record))) revealPersonal(context, id);
        return record;
      },
    });
  }

  async #whole(name: Verb, { shows }: { shows: boolean }): Promise<Brief> {
    return briefOf(this.#core, await this.#admit(name, shows), this.#clicker.reader, true);
  }

  #approve(accept?: string): Promise<Action> {
    const { id, revision, mode } = this.#subject;
    return this.#api[mode === "suggest" ? "markDone" : "approve"](id, { revision, accept });
  }

  async #reviewForm(brief: Brief, returned: Returned): Promise<Modal> {
    const { id, revision, mode } = brief.action;
    const vote = mode === "suggest" ? "markDone" : "approve";
    // Someone who cannot approve may still read, edit or reject. Their Approve says why not.
    const preview = brief.needsAcceptance
      ? await this.#api.preview(id, { vote, revision }).catch((error) => {
          if (hasCode(error, "already_voted", "not_eligible")) return undefined;
          throw error;
        })
      : undefined;
    return reviewModal(brief, { ...returned, preview }) ?? this.#toConsole(brief);
  }

  async #edit(brief: Brief, typed: Typed): Promise<Modal> {
    const { id, revision, seen } = this.#subject;
    const inputs = inputsOf(brief);
    if (!inputs) return this.#toConsole(brief);
    const again = (problem: string, preview?: Preview) =>
      editModal(brief, { typed, problem, preview }) ?? this.#toConsole(brief);
    const read = readForm(brief, inputs, typed);
    if ("problem" in read) return again(read.problem);
    const { args } = read;
    const { reason, accept } = typed;
    let preview: Preview | undefined;
    try {
      preview = await this.#api.preview(id, { vote: "edit", revision, args });
      const { acceptance, ends } = preview;
      if ((acceptance && accept === undefined) || (ends.count > 0 && ends.seen !== seen?.edit)) {
        return again(this.#say.confirmEdit, preview);
      }
      const edit = { revision, reason, args, accept, seen: ends.seen };
      return this.#receipt(await this.#api.edit(id, edit));
    } catch (error) {
      if (hasCode(error, "edit_refused")) return again(error.message);
      if (preview && hasCode(error, "invalid_request")) return again(this.#say.mismatch, preview);
      throw error;
    }
  }

  async #rejectForm(returned: Returned): Promise<Modal> {
    const { id, revision } = this.#subject;
    const record = await this.#admit("reject");
    const under = async (scope: "target" | "call") =>
      (await this.#api.preview(id, { vote: "reject", revision, scope })).ends;
    const [brief, target, call] = await Promise.all([
      briefOf(this.#core, record, this.#clicker.reader, this.#config.personal),
      under("target"),
      under("call"),
    ]);
    return rejectModal(brief, { target, call }, returned);
  }

  async #reject(typed: Typed): Promise<Modal> {
    const { id, revision, seen } = this.#subject;
    const vote = { revision, reason: typed.reason };
    if (typed.scope === "changes") return this.#receipt(await this.#api.requestChanges(id, vote));
    const scope = typed.scope === "call" ? "call" : "target";
    try {
      const shown = seen?.[scope] ?? "nothing";
      return this.#receipt(await this.#api.reject(id, { ...vote, scope, seen: shown }));
    } catch (error) {
      if (!hasCode(error, "stale_revision")) throw error;
      // If it is the action itself that changed, the form is refused in turn.
      const problem = words[this.#clicker.reader.locale].refusals.endsOthers;
      return this.#rejectForm({ typed, problem });
    }
  }

  #receipt({ state, summary, reason, basis, quorum, approvers }: Action): Modal {
    const { locale } = this.#clicker.reader;
    const say = words[locale].channels;
    const status =
      state === "pending"
        ? `${this.#say.recorded} ${say.needs}: ${say.approvals(quorum, approvers)}.`
        : say.states[state];
    return textModal(locale, status, summary, reason.code === basis.code ? "" : reason.message);
  }

  async #toConsole(brief: Brief): Promise<Modal> {
    const { person } = this.#clicker;
    const path = `/actions/${brief.action.id}`;
    const url =
      person && this.#config.signInLinks
        ? await issueLink(this.#core, person, path, LINK_LASTS_MS)
        : undefined;
    const why = brief.action.passkey ? this.#say.needsPasskey : this.#say.tooLong;
    return consoleModal(brief, why, url ?? `${this.#core.publicUrl}${path}`);
  }
}
