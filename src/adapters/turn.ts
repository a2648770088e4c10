import { createHash } from "node:crypto";

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const LONG_WORD = /[A-Za-z\d]{16,}/g;

/** What came before a call, in a form that outlasts saving and loading a conversation. */
export type Earlier = { said: string } | { called: string; id: string };

/** Starts the user message that tells the model of a held call's end. */
export const NOTE = "[askfirst]";

export function endedNote(tools: readonly string[]): string {
  const names = [...new Set(tools)].join(", ");
  return `${NOTE} The wait for approval is over (${names}). The outcome is in that call's tool result. Tell the user.`;
}

/** Whether an id was drawn at random. Others, such as `call_0`, come again in later turns. */
export function isRandomId(id: string): boolean {
  const words = id.match(LONG_WORD) ?? [];
  return UUID.test(id) || words.some((word) => /\d/.test(word) && /[a-z]/i.test(word));
}

/**
 * Tells a call from earlier ones under the same id, and is the same when its turn is replayed. A
 * random id needs no help, so its call is found again even after the history has been trimmed.
 */
export function turnOf(id: string, history: readonly Earlier[]): string | undefined {
  if (isRandomId(id)) {
    const uses = history.filter((step) => "id" in step && step.id === id).length;
    return uses === 0 ? undefined : String(uses);
  }
  const hash = createHash("sha256");
  for (const step of history) {
    if (!("said" in step && step.said.startsWith(NOTE))) hash.update(JSON.stringify(step));
  }
  return hash.digest("base64url");
}
