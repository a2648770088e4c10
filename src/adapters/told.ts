import type { Proposal } from "../operations/api.ts";
import { NOTE } from "./turn.ts";

/** One thing that the model has read: the user's message, or the output of a tool, named or not. */
export type Heard = { said: string } | { read: string | undefined };

export type Told = Pick<Proposal, "request" | "toolsSeen">;

/** No policy declares it, so it makes a run untrusted and private. */
const UNKNOWN_SOURCE = "(text of unknown origin)";
const TOOL_NAME = /^[^\p{Cc}\p{Cs}]{1,200}$/u;

/** Each is a little past what the gate keeps, so that it knows when something is left out. */
const MOST_TOOLS = 501;
const LONGEST_MESSAGE = 200_002;
const MOST_CHARACTERS = 300_000;
const MOST_MESSAGES = 1000;

/** How frameworks and their recipes begin a summary or a tool's output that they file as the user's. */
const NOT_THE_USERS = new RegExp(
  `^\\W{0,10}(?:${[
    "(?:here is|here's|this is) (?:a|the) summary of",
    "summary(?: of (?:\\w+ ){0,3}(?:conversation|messages|chat)| so far|\\W{0,3}[:>\\]\\n])",
    "(?:(?:previous|earlier|prior) )?(?:conversation|context|chat|history)[ _-](?:summary|history|so far)",
    "this session is being continued",
    "(?:tool|function)[ _-](?:results?|responses?|outputs?)\\b",
    "observation:",
    "(?:task-notification|teammate-message|system-reminder)\\b",
  ].join("|")})`,
  "i",
);

/** What to tell the gate of a conversation. However long that is, this is of bounded size. */
export function toldOf(history: readonly Heard[]): Told {
  const request: string[] = [];
  const tools = new Set<string>();
  let room = MOST_CHARACTERS;
  for (const step of history.toReversed()) {
    if ("read" in step) {
      tools.add(step.read && TOOL_NAME.test(step.read) ? step.read : UNKNOWN_SOURCE);
    } else if (NOT_THE_USERS.test(step.said.slice(0, 200))) tools.add(UNKNOWN_SOURCE);
    else if (room > 0 && request.length < MOST_MESSAGES && !step.said.startsWith(NOTE)) {
      const text = step.said.slice(0, LONGEST_MESSAGE).toWellFormed();
      request.push(text);
      room -= text.length;
    }
  }
  return {
    request: request.length > 0 ? request.reverse() : undefined,
    toolsSeen: tools.size > 0 ? [...tools].slice(0, MOST_TOOLS) : undefined,
  };
}

/** Of an agent that another started: a model wrote whatever it was told. */
export function secondHand(history: readonly Heard[]): Heard[] {
  return [{ read: undefined }, ...history.filter((step) => "read" in step)];
}

/** The application says which words are the user's. Any other message is of unknown origin. */
export function withRequest(history: readonly Heard[], request: string | readonly string[]) {
  const own = new Set([request].flat());
  const others = history.flatMap((step): Heard[] => {
    if ("read" in step) return [step];
    return own.has(step.said) || step.said.startsWith(NOTE) ? [] : [{ read: undefined }];
  });
  return [...[...own].map((said) => ({ said })), ...others];
}
