import { isProposer } from "../../actions/access.ts";
import { answerAppeal, fileAppeal, requireAppeal } from "../../actions/appeal.ts";
import * as inputs from "../../actions/appeal-inputs.ts";
import type { Appeal } from "../../actions/appeal-view.ts";
import type { Context } from "../../actions/context.ts";
import { check, identifier, noInput } from "../../actions/inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { revealPersonal } from "../../actions/reveal.ts";
import { AskfirstError } from "../../fault.ts";
import { decidedOf, explain } from "../../messages/appeal-explanation.ts";
import { appealStatusOf } from "../../messages/appeal-view.ts";
import { withoutOthers } from "../../messages/discretion.ts";
import { readerFor } from "../../messages/reader.ts";
import { viewOf } from "../../messages/view.ts";
import type { Api } from "../../operations/api.ts";
import { type Actor, keyHas, seesTenant } from "../../people/actor.ts";
import type { Locale } from "../../policy/locale.ts";
import { appliesTo } from "../../policy/tenant-view.ts";
import { listAppealed } from "../../store/appeals.ts";
import { commandsOf } from "../commands.ts";
import type { Core } from "../core.ts";

type AppealsApi = Pick<Api, "fileAppeal" | "getAppeal" | "appeals" | "answerAppeal">;

export function appealsApi(core: Core, actor: Actor): AppealsApi {
  const { database, policies } = core;
  const { commandOn } = commandsOf(core, actor);
  const oversees = actor.kind === "person" || seesTenant(actor);
  const urlOf = ({ id }: ActionRecord) => core.publicUrl && `${core.publicUrl}/appeals/${id}`;

  /** The agent's key has these values anyway. For anyone else the log says who looked. */
  const opened = (context: Context, action: ActionRecord) =>
    isProposer(actor, action) ? action : revealPersonal(context, action.id);

  async function inFull(stored: ActionRecord, locale?: Locale): Promise<Appeal> {
    const policy = await policies.read(stored.policy);
    const whole = policy.tools.get(stored.tool);
    const met = whole && {
      ...whole,
      rules: whole.rules.filter((rule) => appliesTo(stored.tenant, rule)),
    };
    // The agent's product passes the explanation on to the requester.
    const { action, tool } = oversees ? { action: stored, tool: met } : withoutOthers(stored, met);
    const own = readerFor(actor, policy);
    const reader = { ...own, locale: locale ?? own.locale };
    const { rules, ...explanation } = explain(decidedOf(action), tool, reader.locale);
    return {
      action: viewOf(action, tool, { reader, shown: "personal", publicUrl: core.publicUrl }),
      ...appealStatusOf(requireAppeal(action), true),
      causedByYou: action.appeal?.deciders?.includes(actor.id) || undefined,
      // An agent must not be able to read the rest of the policy by filing appeals.
      explanation: { ...explanation, rules: rules.filter(({ decided }) => decided || oversees) },
      url: urlOf(action),
    };
  }

  return {
    fileAppeal: (id, given) =>
      commandOn("appeal", id, inputs.fileAppealInput, given, (context, id, input) =>
        opened(context, fileAppeal(context, id, input)),
      ).then(inFull),

    answerAppeal: (id, given) =>
      commandOn("answer-appeal", id, inputs.answerAppealInput, given, (context, id, input) =>
        opened(context, answerAppeal(context, id, input)),
      ).then(inFull),

    async getAppeal(id, options = {}) {
      const { locale } = check(inputs.getAppealInput, options);
      const action = await core.read(actor, check(identifier, id, "id"));
      if (isProposer(actor, action)) return inFull(action, locale);
      if (!oversees) throw notForExecutors();
      requireAppeal(action);
      return inFull(await commandOn("get-appeal", id, noInput, {}, revealPersonal), locale);
    },

    async appeals(query = {}) {
      const checked = check(inputs.listAppealsInput, query);
      if (!oversees && !keyHas(actor, "agent")) throw notForExecutors();
      // A key that also executes sees others' actions, but not their appeals.
      const scope = oversees ? actor : { ...actor, roles: ["agent"] };
      await core.sweep(actor.tenant);
      const { items, next } = await listAppealed(database, scope, checked);
      const listed = items.map(async (action) => ({
        action: await core.view(actor, action, "plain"),
        ...appealStatusOf(requireAppeal(action), false),
        url: urlOf(action),
      }));
      return { items: await Promise.all(listed), next };
    },
  };
}

function notForExecutors(): AskfirstError {
  const message =
    "Appeals are for the agent that proposed the action, people, admins and auditors.";
  return new AskfirstError("forbidden", message);
}
