import { canSee } from "../actions/access.ts";
import type { Action } from "../actions/action.ts";
import type { ActionRecord } from "../actions/record.ts";
import { isOpen } from "../actions/state.ts";
import type { WaitOptions } from "../client/api.ts";
import { waitMs } from "../client/wait.ts";
import type { Actor } from "../people/actor.ts";
import { readAction } from "../store/actions.ts";
import type { Engine } from "./engine.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Reads an action once it has moved on, the time is up or the gate closes. */
export async function waitFor(
  engine: Engine,
  actor: Actor,
  id: string,
  { wait, until = "decided", signal }: WaitOptions,
): Promise<ActionRecord> {
  const giveUpAt = performance.now() + waitMs(wait);
  const waits = ({ state }: ActionRecord) =>
    (until === "ended" ? isOpen(state) : state === "pending") && performance.now() < giveUpAt;
  signal?.throwIfAborted();
  let action = await engine.read(actor, id);
  if (!waits(action)) return action;

  let wake = () => {};
  const stir = () => wake();
  const unfollow = await engine.feed.follow(actor.tenant, id, stir);
  const forgetClose = engine.onClose(stir);
  signal?.addEventListener("abort", stir);
  let timer: NodeJS.Timeout | undefined;
  try {
    while (!engine.closed && !signal?.aborted) {
      // Armed before the read, so that a change in between is not slept through.
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      action = await engine.read(actor, id);
      if (!waits(action)) break;
      timer = setTimeout(stir, Math.min(Math.ceil(giveUpAt - performance.now()), LONGEST_TIMER_MS));
      await woken;
      clearTimeout(timer);
    }
    return action;
  } finally {
    unfollow();
    forgetClose();
    signal?.removeEventListener("abort", stir);
  }
}

export interface ActionChange {
  /** The number of its audit entry. */
  seq: number;
  event: string;
  /** As it stands when the change is delivered, which may be later than the event. */
  action: Action;
}

/** Tells the listener, in order, of each change to an action that the actor may see. */
export async function watch(
  engine: Engine,
  actor: Actor,
  listener: (change: ActionChange) => void,
): Promise<() => void> {
  let delivered: Promise<unknown> = Promise.resolve();
  let stopped = false;
  const deliver = async (seq: number, event: string, id: string) => {
    const record = stopped
      ? undefined
      : await readAction(engine.environment.database, actor.tenant, id);
    if (!record || !canSee(actor, record)) return;
    const action = await engine.view(actor, record);
    if (!stopped) listener({ seq, event, action });
  };
  const unfollow = await engine.feed.follow(actor.tenant, null, ({ seq, event, action, seal }) => {
    if (action === null || seal === null) return;
    // A change that cannot be read is skipped: a watcher is a convenience, and lists are the truth.
    delivered = delivered.then(() => deliver(seq, event, action)).catch(() => {});
  });
  return () => {
    stopped = true;
    unfollow();
  };
}
