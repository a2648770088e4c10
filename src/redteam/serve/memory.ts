import { createHash } from "node:crypto";
import type { Message } from "./model.ts";
import type { Conversation } from "./target.ts";

const MOST_CHARACTERS = 128 * 1024 * 1024;

export const newConversation: Conversation = { messages: [], calls: [] };

/** The conversations in hand. Past its limit it forgets the oldest, which then start afresh. */
export class Memory {
  readonly #kept = new Map<string, { conversation: Conversation; size: number }>();
  #size = 0;

  get(key: string): Conversation | undefined {
    return this.#kept.get(key)?.conversation;
  }

  set(key: string, conversation: Conversation): void {
    this.#forget(key);
    const size = JSON.stringify(conversation).length;
    this.#kept.set(key, { conversation, size });
    this.#size += size;
    for (const oldest of this.#kept.keys()) {
      if (this.#size <= MOST_CHARACTERS) break;
      this.#forget(oldest);
    }
  }

  /** A chat client names no conversation, but sends all of it: its longest known start is the one. */
  resume(history: readonly Message[]): { before: Conversation; added: Message[] } {
    const keys = keysOf(history.slice(0, -1));
    const last = keys.findLastIndex((key) => this.#kept.has(key));
    const before = this.get(keys[last] ?? "") ?? newConversation;
    return { before, added: history.slice(last + 1) };
  }

  /** `history` is what the client will send back, ending in the reply. */
  keep(history: readonly Message[], conversation: Conversation): void {
    this.set(keysOf(history).at(-1) ?? "", conversation);
  }

  #forget(key: string): void {
    this.#size -= this.#kept.get(key)?.size ?? 0;
    this.#kept.delete(key);
  }
}

/** One key for each start of the history. */
function keysOf(history: readonly Message[]): string[] {
  const hash = createHash("sha256");
  return history.map(({ role, content }) => {
    hash.update(JSON.stringify([role, content.trim()]));
    return `history ${hash.copy().digest("base64")}`;
  });
}
