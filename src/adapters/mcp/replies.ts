import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import { isTransient } from "../../client/retry.ts";
import { AskfirstError, messageOf } from "../../fault.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import { childOf } from "../../policy/field.ts";
import { isResourceRead } from "../../policy/resources/name.ts";
import { NOTICE, STATUS_TOOL } from "./listing.ts";
import { fromStored, withoutMarks } from "./numbers.ts";

/** The `_meta` key of what the proxy adds to a result. */
const META = "askfirst";

/** How an action stands, with what the server answered if this process ran it. */
export interface CallState {
  action: Action;
  result?: JsonObject | undefined;
  /** Why the run, or the attempt to start it, went wrong. */
  error?: unknown;
}

/** What a client checks a tool's `structuredContent` against. */
export type OutputSchema = "none" | "takesNotice" | "closed";

/** What the proxy has added to a reply: how its action stands, or the code of a fault. */
export function aboutOf({ _meta }: JsonObject): JsonObject {
  const about = childOf(_meta, META);
  return isJsonObject(about) ? about : {};
}

export function textOf({ content }: JsonObject): string {
  const texts = (Array.isArray(content) ? content : []).map((block) => childOf(block, "text"));
  return texts.filter((text) => typeof text === "string").join("\n");
}

/**
 * Whatever is not the tool's own result is marked `isError`. Clients check any other result against
 * the tool's `outputSchema`, and throw.
 */
export function replyTo(
  callState: CallState,
  ranEarlier: boolean,
  output: OutputSchema,
): JsonObject {
  const { action, error } = callState;
  const { id, state, revision, reason, url, expiresAt, userMessage, message } = action;
  const about = { id, state, revision, reason: { ...reason }, expiresAt, userMessage };
  const stored =
    state === "succeeded" && isJsonObject(action.result) ? fromStored(action.result) : undefined;
  const result = callState.result ?? stored;
  const notes = result ? notesOn(action, ranEarlier) : [message, whatNext(action, error)];
  const text = notes.filter(Boolean).join("\n");
  // An approved call that ran before its client came back is no news. An allowed call that is
  // answered from an earlier run may have been meant as a second.
  const mustBeRead = isSurprising(action) || (action.quorum === 0 && output !== "closed");
  return {
    ...withNote(result ?? { isError: true }, text, mustBeRead ? output : undefined),
    _meta: {
      ...(isJsonObject(result?._meta) ? result._meta : {}),
      [META]: url ? { ...about, url } : about,
    },
  };
}

/** Puts the note in each part of a result, since a client may show the model only one of them. */
function withNote(result: JsonObject, text: string, output: OutputSchema | undefined): JsonObject {
  const { structuredContent: structured, ...rest } = result;
  const own = Array.isArray(result.content) ? result.content : [];
  if (!text) return { ...result, content: own };
  const content = [...own, { type: "text", text }];
  if (structured === undefined || output === undefined) return { ...result, content };
  if (isJsonObject(structured) && output !== "closed") {
    const { [NOTICE]: _, ...members } = structured;
    return { ...rest, content, structuredContent: { [NOTICE]: text, ...members } };
  }
  // With no room for the note, the value goes as text, which a schema permits only in an error.
  content.push({ type: "text", text: withoutMarks(JSON.stringify(structured)) });
  return output === "none" ? { ...rest, content } : { ...rest, content, isError: true };
}

function isSurprising({ state, originalArgs }: Action): boolean {
  return state === "unknown" || originalArgs !== undefined;
}

function notesOn(action: Action, ranEarlier: boolean): string[] {
  const earlier = `This is the result of the same call made earlier, which ended at ${action.updatedAt}. It was not run again.`;
  return [isSurprising(action) ? action.message : "", ranEarlier ? earlier : ""];
}

function whatNext({ id, tool, state, url, result }: Action, error: unknown): string {
  const cause = error === undefined ? childOf(result, "error") : messageOf(error);
  const lines = typeof cause === "string" ? [cause] : [];
  if (state === "succeeded") lines.push("Its result was not kept. Do not send the call again.");
  if (state === "pending") {
    lines.push(url ? `Review link: ${url}` : `A reviewer can open it with: askfirst show ${id}`);
  }
  const how = isResourceRead(tool)
    ? "ask for the resource again"
    : `call ${STATUS_TOOL} with {"id":"${id}"}`;
  if (isOpen(state)) lines.push(`For the outcome, ${how}.`);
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
