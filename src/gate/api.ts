import { cancel } from "../actions/cancel.ts";
import { claim, type Granted } from "../actions/claim.ts";
import type { Freeze } from "../actions/draft.ts";
import { freeze, unfreeze } from "../actions/freeze.ts";
import { liftHold } from "../actions/holds.ts";
import { check, identifier } from "../actions/inputs.ts";
import { tell } from "../actions/origins.ts";
import { propose } from "../actions/propose.ts";
import { requestChanges } from "../actions/reject.ts";
import { heartbeat, report, resolve } from "../actions/report.ts";
import { revealPersonal, revealSecrets } from "../actions/reveal.ts";
import { stop } from "../actions/stop.ts";
import { AskfirstError } from "../fault.ts";
import { hidesPersonal, isoTime, shownTo } from "../messages/view.ts";
import type { Api, FreezeView, HoldView, WaitOptions } from "../operations/api.ts";
import { apiOver } from "../operations/methods.ts";
import type { Method } from "../operations/table.ts";
import type { Actor } from "../people/actor.ts";
import { toolFor } from "../policy/observe/tool-for.ts";
import { listActions } from "../store/actions.ts";
import { listFreezes, listHolds } from "../store/lists.ts";
import { agents } from "./agents.ts";
import { Call, type Handlers } from "./call.ts";
import type { Core } from "./core.ts";
import { directoryHandlers } from "./directory-api.ts";
import { incidentHandlers } from "./incidents.ts";
import { policyHandlers } from "./policy-api.ts";
import { appealHandlers } from "./privacy/appeals.ts";
import { standingHandlers } from "./standing.ts";
import { toolViews } from "./tools.ts";
import { voteHandlers } from "./votes.ts";
import { waitFor } from "./wait.ts";

/** Loaded at first use, so that a process which only proposes starts sooner. */
const drills = () => import("./drills/drills.ts");
const groups = () => import("./groups/approve.ts");

/** What each method does: one command or one read. The server calls these too. */
export const handlers: Handlers<Method> = {
  ...directoryHandlers,
  ...appealHandlers,
  ...voteHandlers,
  ...standingHandlers,
  ...incidentHandlers,
  ...policyHandlers,

  tools: async ({ core, actor }) => ({ items: toolViews(await core.policy(), actor.tenant) }),

  async propose(call) {
    const granted = await call.command((context, input) =>
      propose(context, input, check(identifier, call.given.key, "idempotency key")),
    );
    if (!granted.claim) return call.view(granted.action);
    return { ...(await call.view(granted.action, "secrets")), grant: grantOf(granted) };
  },

  tell: (call) => call.command(tell),

  async get(call) {
    const { core, actor, given } = call;
    // These options hold a signal, so they are not the route's query, from which the server makes them.
    const action = await waitFor(core, actor, call.id(), (given.input ?? {}) as WaitOptions);
    if (shownTo(actor, action) === "personal") return call.view(action);
    const tool = toolFor(await core.policies.read(action.policy), action);
    if (!hidesPersonal(action, tool)) return call.view(action);
    return call.view(await call.write(revealPersonal), "personal");
  },

  async list(call) {
    const { core, actor } = call;
    const query = call.input();
    await core.sweep(actor.tenant);
    const { items, next } = await listActions(core.database, actor, query);
    return { items: await Promise.all(items.map((action) => call.view(action))), next };
  },

  async previewGroup(call) {
    const input = call.input();
    return (await groups()).previewGroup(call, input);
  },

  async approveGroup(call) {
    const input = await call.attempt(async (_, input) => input);
    return (await groups()).approveGroup(call, input);
  },

  cancel: async (call) => call.view(await call.commandOn(cancel)),
  requestChanges: async (call) => call.view(await call.commandOn(requestChanges)),
  resolve: async (call) => call.view(await call.commandOn(resolve)),
  report: async (call) => call.view(await call.commandOn(report)),
  reveal: (call) => call.commandOn(revealSecrets),

  async claim(call) {
    const granted = await call.commandOn(claim);
    return { grant: grantOf(granted), action: await call.view(granted.action, "secrets") };
  },

  async heartbeat(call) {
    const { stop, expiresAt } = await call.commandOn(heartbeat);
    return { stop, expiresAt: expiresAt === undefined ? null : isoTime(expiresAt) };
  },

  async holds(call) {
    const { core, actor } = call;
    const query = call.input();
    await core.sweep(actor.tenant);
    const { items, next } = await listHolds(core.database, actor, core.now(), query);
    const shown = items.map(async ({ hold, action }): Promise<HoldView> => {
      const { id, effect, covers, expiresAt } = hold;
      return { id, effect, covers, action: await call.view(action), expiresAt: isoTime(expiresAt) };
    });
    return { items: await Promise.all(shown), next };
  },

  liftHold: (call) => call.commandOn(liftHold),

  async freezes(call) {
    const { items, next } = await listFreezes(call.core.database, call.actor, call.input());
    return { items: items.map(freezeView), next };
  },

  freeze: (call) =>
    call.attempt(async (_, input) => {
      const known = input.agent === undefined ? [] : await agents(call.core, call.actor);
      return freezeView(await call.command((context) => freeze(context, input, known)));
    }),

  unfreeze: (call) => call.commandOn(unfreeze),

  async stop(call) {
    const { action, freeze, reason, withdrawn } = await call.commandOn(stop);
    const createdAt = isoTime(action.stoppedAt ?? call.core.now());
    const shown = freeze
      ? freezeView(freeze)
      : { id: action.id, reason, by: call.actor.name, createdAt };
    return { ...shown, frozen: freeze !== undefined, withdrawn, action: await call.view(action) };
  },

  drills: async (call) => (await drills()).listDrills(call),

  async switchDrills(call) {
    const { on } = call.input();
    return (await drills()).switchDrills(call.core, call.actor, on);
  },

  async plantDrill(call) {
    const input = call.input();
    return (await drills()).plantDrill(call.core, call.actor, input);
  },
};

/** Everything that one actor can do. A function is asked again at each call who that is. */
export function apiFor(core: Core, actor: Actor | (() => Promise<Actor>)): Api {
  return apiOver(async (name, parts) => {
    const by = typeof actor === "function" ? await actor() : actor;
    return handlers[name](new Call<never>(core, by, name, parts));
  });
}

function grantOf({ claim }: Granted): string {
  if (claim?.grant === undefined) throw new AskfirstError("internal", "The claim has no grant.");
  return claim.grant;
}

function freezeView({ id, agent, run, reason, by, createdAt }: Freeze): FreezeView {
  return { id, agent, run, reason, by: by.name, createdAt: isoTime(createdAt) };
}
