import type { z } from "zod";
import { cancel } from "../actions/cancel.ts";
import { claim, type Granted } from "../actions/claim.ts";
import type { Context } from "../actions/context.ts";
import type { Freeze } from "../actions/draft.ts";
import { freeze, unfreeze } from "../actions/freeze.ts";
import { liftHold } from "../actions/holds.ts";
import * as inputs from "../actions/inputs.ts";
import { propose } from "../actions/propose.ts";
import type { ActionRecord } from "../actions/record.ts";
import { requestChanges } from "../actions/reject.ts";
import { heartbeat, report, resolve } from "../actions/report.ts";
import { revealPersonal, revealSecrets } from "../actions/reveal.ts";
import { stop } from "../actions/stop.ts";
import { AskfirstError } from "../fault.ts";
import { hidesPersonal, isoTime, shownTo } from "../messages/view.ts";
import type { Api, FreezeView, HoldView } from "../operations/api.ts";
import { listOver } from "../operations/pages.ts";
import type { Actor } from "../people/actor.ts";
import { listActions } from "../store/actions.ts";
import { listFreezes, listHolds } from "../store/lists.ts";
import { commandsOf } from "./commands.ts";
import type { Core } from "./core.ts";
import { directoryApi } from "./directory-api.ts";
import { appealsApi } from "./privacy/appeals.ts";
import { toolViews } from "./tools.ts";
import { votesApi } from "./votes.ts";
import { waitFor } from "./wait.ts";

/** Everything that one actor can do. Each method checks its input, then runs one command or read. */
export function apiFor(core: Core, actor: Actor): Api {
  const { database, now, policies } = core;
  const { command, commandOn } = commandsOf(core, actor);
  const view = (action: ActionRecord) => core.view(actor, action);
  const changes =
    <Schema extends z.ZodType>(
      name: string,
      schema: Schema,
      run: (context: Context, id: string, input: z.output<Schema>) => ActionRecord,
    ) =>
    (id: string, input?: unknown) =>
      commandOn(name, id, schema, input, run).then(view);

  return {
    ...directoryApi(core, actor),
    ...appealsApi(core, actor),
    ...votesApi(core, actor),

    tools: async () => toolViews(await policies.active(), actor.tenant),

    async propose(proposal, key) {
      const granted = await command("propose", inputs.proposeInput, proposal, (context, input) =>
        propose(context, input, inputs.check(inputs.identifier, key, "idempotency key")),
      );
      if (!granted.claim) return view(granted.action);
      return { ...(await core.view(actor, granted.action, "secrets")), grant: grantOf(granted) };
    },

    async get(given, options = {}) {
      const id = inputs.check(inputs.identifier, given, "id");
      const action = await waitFor(core, actor, id, options);
      if (shownTo(actor, action) === "personal") return view(action);
      const tool = (await policies.read(action.policy)).tools.get(action.tool);
      if (!hidesPersonal(action, tool)) return view(action);
      const revealed = await commandOn("get", id, inputs.noInput, {}, revealPersonal);
      return core.view(actor, revealed, "personal");
    },

    async list(query = {}) {
      const checked = inputs.check(inputs.listInput, query);
      await core.sweep(actor.tenant);
      const { items, next } = await listActions(database, actor, checked);
      return { items: await Promise.all(items.map(view)), next };
    },

    cancel: changes("cancel", inputs.reasonInput, cancel),
    requestChanges: changes("request-changes", inputs.voteInput, requestChanges),
    resolve: changes("resolve", inputs.resolveInput, resolve),
    report: changes("report", inputs.reportInput, report),
    reveal: (id) => commandOn("reveal", id, inputs.noInput, {}, revealSecrets),

    async claim(id, input) {
      const granted = await commandOn("claim", id, inputs.claimInput, input, claim);
      const action = await core.view(actor, granted.action, "secrets");
      return { grant: grantOf(granted), action };
    },

    async heartbeat(id, input) {
      const pulse = await commandOn("heartbeat", id, inputs.heartbeatInput, input, heartbeat);
      const { expiresAt } = pulse;
      return { stop: pulse.stop, expiresAt: expiresAt === undefined ? null : isoTime(expiresAt) };
    },

    holds: listOver(async (query) => {
      const checked = inputs.check(inputs.holdsInput, query);
      await core.sweep(actor.tenant);
      const { items, next } = await listHolds(database, actor, now(), checked);
      const shown = items.map(async ({ hold, action }): Promise<HoldView> => {
        const { id, effect, covers, expiresAt } = hold;
        return { id, effect, covers, action: await view(action), expiresAt: isoTime(expiresAt) };
      });
      return { items: await Promise.all(shown), next };
    }),

    liftHold: (id, input) => commandOn("lift-hold", id, inputs.reasonInput, input, liftHold),

    freezes: listOver(async (query) => {
      const checked = inputs.check(inputs.pageInput, query);
      const { items, next } = await listFreezes(database, actor, checked);
      return { items: items.map(freezeView), next };
    }),

    freeze: (input) => command("freeze", inputs.freezeInput, input, freeze).then(freezeView),

    async stop(id, input) {
      const done = await commandOn("stop", id, inputs.reasonInput, input, stop);
      const { freeze, reason, withdrawn } = done;
      const createdAt = isoTime(done.action.stoppedAt ?? now());
      const shown = freeze ? freezeView(freeze) : { id, reason, by: actor.name, createdAt };
      return { ...shown, frozen: freeze !== undefined, withdrawn, action: await view(done.action) };
    },

    unfreeze: (id) => commandOn("unfreeze", id, inputs.noInput, {}, unfreeze),
  };
}

function grantOf({ claim }: Granted): string {
  if (claim?.grant === undefined) throw new AskfirstError("internal", "The claim has no grant.");
  return claim.grant;
}

function freezeView({ id, agent, run, reason, by, createdAt }: Freeze): FreezeView {
  return { id, agent, run, reason, by: by.name, createdAt: isoTime(createdAt) };
}
