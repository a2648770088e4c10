import { canSee } from "../actions/access.ts";
import type { Action } from "../actions/action.ts";
import type { ActionRecord } from "../actions/record.ts";
import { type Actor, seesTenant } from "../people/actor.ts";
import type { Core } from "./core.ts";
import type { Change } from "./feed.ts";
import { callerOf } from "./turns.ts";

export interface ActionChange {
  /** The number of its audit entry. */
  seq: number;
  event: string;
  /** As it stands when the change is delivered, which may be later than the event. */
  action: Action;
}

/** How long one watcher is served before another caller has a turn. */
const TURN_MS = 5;

/** Tells the listener, in order, of each change to an action that the actor may see. */
export async function watch(
  core: Core,
  actor: Actor,
  listener: (change: ActionChange) => void,
): Promise<() => void> {
  const due: { seq: number; event: string; id: string }[] = [];
  let isDelivering = false;
  let stopped = false;

  async function deliverSome(): Promise<void> {
    const until = performance.now() + TURN_MS;
    do {
      const next = due.shift();
      if (!next || stopped) return;
      try {
        const record = await core.records.action(actor.tenant, next.id);
        const action = record && canSee(actor, record) && (await core.view(actor, record));
        if (action && !stopped) listener({ seq: next.seq, event: next.event, action });
      } catch {
        // A change that cannot be read is skipped: a watcher is a convenience, and lists are the truth.
      }
    } while (performance.now() < until);
  }

  async function deliver(): Promise<void> {
    isDelivering = true;
    while (due.length > 0 && !stopped) await core.turns.read(callerOf(actor), deliverSome);
    isDelivering = false;
  }

  const unfollow = await core.feed.follow(actor.tenant, null, ({ seq, event }, changed) => {
    if (!changed || !canSee(actor, changed)) return;
    due.push({ seq, event, id: changed.id });
    if (!isDelivering) void deliver();
  });
  return () => {
    stopped = true;
    unfollow();
  };
}

/** Calls back when something has changed that the actor's console may show. */
export function watchConsole(core: Core, actor: Actor, listener: () => void): Promise<() => void> {
  return core.feed.follow(actor.tenant, null, (change, action) => {
    if (concerns(actor, change, action)) listener();
  });
}

/** Events after which someone who saw the action may see it no more. */
const MAY_HIDE = /^action\.(edited|redecided|updated|erased|appeal_answered)$/;
/** Entries that change nothing, and show only in the log. */
const ONLY_LOGGED = /^(command\.refused|action\.(replayed|joined|revealed|details))$/;

function concerns(actor: Actor, { event }: Change, changed: ActionRecord | undefined): boolean {
  if (!changed) return seesTenant(actor) || !ONLY_LOGGED.test(event);
  return canSee(actor, changed) || changed.revision > 1 || MAY_HIDE.test(event);
}
