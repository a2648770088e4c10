import { z } from "zod";
import type { Action } from "../actions/action.ts";
import { check } from "../actions/inputs.ts";
import { waitMs } from "../client/wait.ts";
import type { Api } from "../operations/api.ts";
import { onDeparture, type RequestContext } from "./context.ts";

const LONGEST_WAIT_SECONDS = 300;

export const longPollQuery = z.strictObject({
  wait: z
    .string()
    .optional()
    .describe(
      `Seconds, or a duration such as 30s. The reply comes within ${LONGEST_WAIT_SECONDS}.`,
    ),
  until: z
    .enum(["decided", "ended"])
    .optional()
    .describe("`decided` waits while it is pending; `ended` also while it is approved or running."),
});

/** Replies with the action as it stands when the wait ends, or when the server closes. */
export async function longPoll(c: RequestContext, api: Api, id: string): Promise<Action> {
  const { wait, until } = check(longPollQuery, c.req.query(), "query");
  const seconds = Math.min(waitMs(wait) / 1000, LONGEST_WAIT_SECONDS);
  if (seconds === 0) return api.get(id);

  const departed = new AbortController();
  const release = onDeparture(c, () => departed.abort());
  try {
    const action = await api.get(id, { wait: seconds, until, signal: departed.signal });
    // The credential may have been revoked meanwhile.
    await c.var.identifyAgain();
    return action;
  } finally {
    release();
  }
}
