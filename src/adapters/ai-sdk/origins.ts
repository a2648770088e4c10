import { AsyncLocalStorage } from "node:async_hooks";
import { hash } from "node:crypto";
import { channel } from "node:diagnostics_channel";
import type { ModelMessage, ToolResultPart, UserModelMessage } from "ai";
import { running } from "../current-call.ts";
import { saysNotRun } from "../notice.ts";
import { type Heard, secondHand } from "../told.ts";
import { isRandomId } from "../turn.ts";

/** One `generateText` or `streamText`. Only version 7 makes these known. */
interface Generation {
  /** What the application passed in, before any `prepareStep` rewrote it. */
  given?: readonly ModelMessage[] | undefined;
  startedByTool?: boolean | undefined;
  inTool?: boolean;
}

interface Span {
  type: string;
  event: { messages?: ModelMessage[] };
}

const generations = new AsyncLocalStorage<Generation | undefined>();
const spans = channel("tracing:ai:telemetry:start");

export function watchGenerations(): void {
  spans.bindStore(generations, (span) => {
    const { type, event } = span as Span;
    const outer = generations.getStore();
    if (type === "executeTool") return { ...outer, inTool: true };
    if (type !== "generateText" && type !== "streamText") return outer;
    return { given: event.messages, startedByTool: outer?.inTool };
  });
}

export function textOf({ content }: UserModelMessage, between = "\n"): string {
  if (typeof content === "string") return content;
  return content.map((part) => (part.type === "text" ? part.text : "")).join(between);
}

/** What the model has read before a call. */
export function heardIn(messages: readonly ModelMessage[]): Heard[] {
  const { given, startedByTool } = generations.getStore() ?? {};
  const own = given && new Set(given.flatMap((each) => (each.role === "user" ? textOf(each) : [])));
  const history = messages.flatMap((message): Heard[] => {
    if (message.role === "user") {
      const said = textOf(message);
      return [own?.has(said) === false ? { read: undefined } : { said }];
    }
    return resultsIn(message).flatMap(({ toolName, output }) => {
      const hasRun =
        output.type !== "execution-denied" && !saysNotRun(toolName, Reflect.get(output, "value"));
      return hasRun ? [{ read: toolName }] : [];
    });
  });
  return startedByTool || running.getStore() ? secondHand(history) : history;
}

function resultsIn({ content }: ModelMessage): ToolResultPart[] {
  return typeof content === "string" ? [] : content.filter((part) => part.type === "tool-result");
}

type Output = ToolResultPart["output"] | undefined;

const digestOf = (...parts: unknown[]) => hash("sha256", JSON.stringify(parts), "base64url");

function after(digest: string, message: ModelMessage): string {
  if (message.role === "user") return digestOf(digest, textOf(message));
  const results = resultsIn(message).map(({ toolName, output }) => [toolName, output]);
  return results.length > 0 ? digestOf(digest, results) : digest;
}

/** A numbered id comes in other chats too, so it is known by all that was read up to its result. */
export async function markOf(
  before: readonly ModelMessage[],
  id: string,
  output: () => Promise<Output>,
): Promise<string> {
  return isRandomId(id) ? id : digestOf(before.reduce(after, ""), id, await output());
}

export function marksIn(messages: readonly ModelMessage[]): string[] {
  const isNumbered = ({ toolCallId }: ToolResultPart) => !isRandomId(toolCallId);
  const needsDigest = messages.flatMap(resultsIn).some(isNumbered);
  let [digest, atCall] = ["", ""];
  return messages.flatMap((message) => {
    if (message.role === "assistant") atCall = digest;
    if (needsDigest) digest = after(digest, message);
    return resultsIn(message).flatMap(({ toolCallId: id, output }) =>
      // A call that was held left its mark before it had an output.
      isRandomId(id) ? [id] : [digestOf(atCall, id, output), digestOf(atCall, id, undefined)],
    );
  });
}
