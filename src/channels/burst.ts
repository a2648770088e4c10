import { setTimeout as sleep } from "node:timers/promises";
import type { Notice } from "../actions/notice.ts";
import type { ActionRecord } from "../actions/record.ts";
import type { Core } from "../gate/core.ts";
import type { Memos } from "../gate/outbox/memos.ts";
import { operator } from "../people/actor.ts";
import { isAlert } from "./audience.ts";

/** Starts the name of a digest that holds one group's asks. */
export const BURST = "burst ";

const FEWEST_ASKS = 3;
const WITHIN_MS = 10_000;
/** How long a new ask in a run waits to see whether it is the first of many. */
const LOOK_AHEAD_MS = 400;
const FIRST_WAIT_MS = 5000;
const LATER_WAIT_MS = 60_000;

/** These come to all the asks of a burst at about the same time. */
const together = ["action.pending", "action.reminded", "action.escalated", "action.expired"];

/** Whether the notice is about one of several asks of a run and tool that came close together. */
export async function isInBurst(core: Core, notice: Notice, action: ActionRecord) {
  const { tenant, agent, run, tool, state, urgency, createdAt } = action;
  if (run === undefined || urgency === "critical") return false;
  if (!together.includes(notice.event) || !isAlert(notice.event, action)) return false;
  const query = { state, agent, run, tools: [tool], limit: FEWEST_ASKS };
  const hasCompany = async () => {
    const { items } = await core.api(operator(tenant, "system")).list(query);
    const near = items.filter((other) => Date.parse(other.createdAt) >= createdAt - WITHIN_MS);
    return near.length === FEWEST_ASKS;
  };
  if (await hasCompany()) return true;
  const early = Math.min(createdAt + LOOK_AHEAD_MS - core.now(), LOOK_AHEAD_MS);
  return early > 0 && sleep(early).then(hasCompany);
}

/** When the message that is gathering under this name goes out, if one is. */
export async function gatheringUntil(memos: Memos, name: string, now: number) {
  const due = (await memos.read(name)) ?? 0;
  return due > now ? due : undefined;
}

/** Starts the next message. A burst that goes on gets one a minute. */
export async function startGathering(memos: Memos, name: string, now: number): Promise<number> {
  const goesOn = now - ((await memos.read(name)) ?? -Infinity) < WITHIN_MS;
  const due = now + (goesOn ? LATER_WAIT_MS : FIRST_WAIT_MS);
  await memos.raise(name, due, due + LATER_WAIT_MS);
  return due;
}
