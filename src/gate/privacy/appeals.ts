import { isProposer } from "../../actions/access.ts";
import { answerAppeal, fileAppeal, requireAppeal } from "../../actions/appeal.ts";
import type { Appeal } from "../../actions/appeal-view.ts";
import type { Context } from "../../actions/context.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { revealPersonal } from "../../actions/reveal.ts";
import { AskfirstError } from "../../fault.ts";
import { decidedOf, explain } from "../../messages/appeal-explanation.ts";
import { appealStatusOf } from "../../messages/appeal-view.ts";
import { withoutOthers } from "../../messages/discretion.ts";
import { readerFor } from "../../messages/reader.ts";
import { viewOf } from "../../messages/view.ts";
import { type Actor, keyHas, seesTenant } from "../../people/actor.ts";
import type { Locale } from "../../policy/locale.ts";
import { toolFor } from "../../policy/observe/tool-for.ts";
import { appliesTo } from "../../policy/tenant-view.ts";
import { listAppealed } from "../../store/appeals.ts";
import type { Call, Handlers } from "../call.ts";
import type { Core } from "../core.ts";

const oversees = (actor: Actor) => actor.kind === "person" || seesTenant(actor);
const urlOf = ({ publicUrl }: Core, { id }: ActionRecord) =>
  publicUrl && `${publicUrl}/appeals/${id}`;

/** The agent's key has these values anyway. For anyone else the log says who looked. */
const opened = (context: Context, action: ActionRecord) =>
  isProposer(context.actor, action) ? action : revealPersonal(context, action.id);

async function inFull(
  { core, actor }: Call,
  stored: ActionRecord,
  locale?: Locale,
): Promise<Appeal> {
  const policy = await core.policies.read(stored.policy);
  const whole = toolFor(policy, stored);
  const met = whole && {
    ...whole,
    rules: whole.rules.filter((rule) => appliesTo(stored.tenant, rule)),
  };
  // The agent's product passes the explanation on to the requester.
  const { action, tool } = oversees(actor)
    ? { action: stored, tool: met }
    : withoutOthers(stored, met);
  const own = readerFor(actor, policy);
  const reader = { ...own, locale: locale ?? own.locale };
  const { rules, ...explanation } = explain(decidedOf(action), tool, reader.locale);
  return {
    action: viewOf(action, tool, { reader, shown: "personal", publicUrl: core.publicUrl }),
    ...appealStatusOf(requireAppeal(action), true),
    causedByYou: action.appeal?.deciders?.includes(actor.id) || undefined,
    // An agent must not be able to read the rest of the policy by filing appeals.
    explanation: {
      ...explanation,
      rules: rules.filter(({ decided }) => decided || oversees(actor)),
    },
    url: urlOf(core, action),
  };
}

export const appealHandlers = {
  fileAppeal: (call) =>
    call
      .commandOn((context, id, input) => opened(context, fileAppeal(context, id, input)))
      .then((action) => inFull(call, action)),

  answerAppeal: (call) =>
    call
      .commandOn((context, id, input) => opened(context, answerAppeal(context, id, input)))
      .then((action) => inFull(call, action)),

  async getAppeal(call) {
    const { core, actor } = call;
    const { locale } = call.input();
    const action = await core.read(actor, call.id());
    if (isProposer(actor, action)) return inFull(call, action, locale);
    if (!oversees(actor)) throw notForExecutors();
    requireAppeal(action);
    return inFull(call, await call.write(revealPersonal), locale);
  },

  async appeals(call) {
    const { core, actor } = call;
    const query = call.input();
    if (!oversees(actor) && !keyHas(actor, "agent")) throw notForExecutors();
    // A key that also executes sees others' actions, but not their appeals.
    const scope = oversees(actor) ? actor : { ...actor, roles: ["agent"] };
    await core.sweep(actor.tenant);
    const { items, next } = await listAppealed(core.database, scope, query);
    const listed = items.map(async (action) => ({
      action: await call.view(action, "plain"),
      ...appealStatusOf(requireAppeal(action), false),
      url: urlOf(core, action),
    }));
    return { items: await Promise.all(listed), next };
  },
} satisfies Partial<Handlers>;

function notForExecutors(): AskfirstError {
  const message =
    "Appeals are for the agent that proposed the action, people, admins and auditors.";
  return new AskfirstError("forbidden", message);
}
