import type { ActionRecord } from "../actions/record.ts";
import { isOpen } from "../actions/state.ts";
import { waitMs } from "../client/wait.ts";
import type { WaitOptions } from "../operations/api.ts";
import type { Actor } from "../people/actor.ts";
import type { Core } from "./core.ts";
import { callerOf } from "./turns.ts";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Reads an action once it has moved on, the time is up or the gate closes. */
export async function waitFor(
  core: Core,
  actor: Actor,
  id: string,
  { wait, until = "decided", signal }: WaitOptions,
): Promise<ActionRecord> {
  const giveUpAt = performance.now() + waitMs(wait);
  const waits = ({ state }: ActionRecord) =>
    (until === "ended" ? isOpen(state) : state === "pending") && performance.now() < giveUpAt;
  // One change may wake thousands of waits, which then take turns with other callers.
  const read = () => core.turns.read(callerOf(actor), () => core.read(actor, id));
  signal?.throwIfAborted();
  let action = await read();
  if (!waits(action)) return action;

  let wake = () => {};
  const stir = () => wake();
  let unfollow = () => {};
  const forgetClose = core.onClose(stir);
  signal?.addEventListener("abort", stir);
  let timer: NodeJS.Timeout | undefined;
  try {
    unfollow = await core.feed.follow(actor.tenant, id, stir);
    while (!core.closed && !signal?.aborted) {
      // Armed before the read, so that a change in between is not slept through.
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      action = await read();
      if (!waits(action)) break;
      timer = setTimeout(stir, Math.min(Math.ceil(giveUpAt - performance.now()), LONGEST_TIMER_MS));
      await woken;
      clearTimeout(timer);
    }
    return action;
  } catch (error) {
    // Closing may cut a read short, and it ends the wait anyway.
    if (core.closed) return action;
    throw error;
  } finally {
    unfollow();
    forgetClose();
    signal?.removeEventListener("abort", stir);
  }
}
