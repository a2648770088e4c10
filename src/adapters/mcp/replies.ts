import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import { isTransient } from "../../client/retry.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import { STATUS_TOOL } from "./listing.ts";

/** The `_meta` key of what the proxy adds to a result. */
const META = "askfirst";

/** How an action stands, with what the server answered if this process ran it. */
export interface Standing {
  action: Action;
  result?: JsonObject | undefined;
  /** Why the run, or the attempt to start it, went wrong. */
  error?: unknown;
}

export function textOf({ content }: JsonObject): string {
  const texts = (Array.isArray(content) ? content : []).map((block) => childOf(block, "text"));
  return texts.filter((text) => typeof text === "string").join("\n");
}

/**
 * Whatever is not the tool's own result is marked `isError`. Clients check any other result against
 * the tool's `outputSchema`, and throw.
 */
export function replyTo(standing: Standing, ranEarlier = false): JsonObject {
  const { action, error } = standing;
  const { id, state, revision, reason, url, expiresAt, userMessage, message } = action;
  const about = { id, state, revision, reason: { ...reason }, expiresAt, userMessage };
  const stored = state === "succeeded" && isJsonObject(action.result) ? action.result : undefined;
  const result = standing.result ?? stored;
  const notes = result ? notesOn(action, ranEarlier) : [message, whatNext(action, error)];
  const text = notes.filter(Boolean).join("\n");
  const own = Array.isArray(result?.content) ? result.content : [];
  return {
    ...(result ?? { isError: true }),
    content: text ? [...own, { type: "text", text }] : own,
    _meta: {
      ...(isJsonObject(result?._meta) ? result._meta : {}),
      [META]: url ? { ...about, url } : about,
    },
  };
}

function notesOn(action: Action, ranEarlier: boolean): string[] {
  const surprising = action.state === "unknown" || action.originalArgs !== undefined;
  const earlier = `This is the result of the same call made earlier, which ended at ${action.updatedAt}. It was not run again.`;
  return [surprising ? action.message : "", ranEarlier ? earlier : ""];
}

function whatNext({ id, state, url, result }: Action, error: unknown): string {
  const cause = error === undefined ? childOf(result, "error") : messageOf(error);
  const lines = typeof cause === "string" ? [cause] : [];
  if (state === "succeeded") lines.push("Its result was not kept. Do not send the call again.");
  if (state === "pending") {
    lines.push(url ? `Review link: ${url}` : `A reviewer can open it with: askfirst show ${id}`);
  }
  if (isOpen(state)) lines.push(`For the outcome, call ${STATUS_TOOL} with {"id":"${id}"}.`);
  return lines.join("\n");
}

/** For a request that ended in a fault before anything was sent to the server. */
export function replyToFault(error: unknown, lead = "Not run."): JsonObject {
  const code = error instanceof AskfirstError ? error.code : "internal";
  const advice = isTransient(error) ? " The same call is safe to send again later." : "";
  const cause = messageOf(error).replace(/(?<![.!?])$/, ".");
  return {
    isError: true,
    content: [{ type: "text", text: `${lead} ${cause}${advice}` }],
    _meta: { [META]: { fault: code } },
  };
}
