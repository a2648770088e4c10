import { createHash, randomUUID } from "node:crypto";
import type { Action } from "../../actions/action.ts";
import { isOpen } from "../../actions/state.ts";
import { canonical } from "../../json/canonical.ts";
import type { Json, JsonObject } from "../../json/value.ts";
import type { FileMap } from "../file-map.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const LONGEST_KEPT_MS = 90 * DAY_MS;
const PREFIX = "call-";

export interface Receipt {
  /** Names the caller, the tool and the arguments. */
  name: string;
  /** The idempotency key, which makes a retry the same action. */
  key: string;
  /** The action, once the gate has answered. */
  id?: string | undefined;
  at: number;
}

export function digestOf(value: Json): string {
  return createHash("sha256").update(canonical(value)).digest("hex");
}

/**
 * MCP gives a call no id that outlives a retry. So a call has a receipt until a client has been
 * given its outcome, and an identical call is the same action for just that long.
 */
export class Receipts {
  readonly #files: FileMap<JsonObject>;

  constructor(files: FileMap<JsonObject>) {
    this.#files = files;
    for (const receipt of this.#all()) {
      if (Date.now() - receipt.at > LONGEST_KEPT_MS) this.collect(receipt);
    }
  }

  /** The call's receipt, or a new one that is not yet kept. */
  of(call: Json): { receipt: Receipt; isRetry: boolean } {
    const name = PREFIX + digestOf(call);
    const kept = this.#read(name);
    return { receipt: kept ?? { name, key: randomUUID(), at: Date.now() }, isRetry: !!kept };
  }

  ofAction(id: string): Receipt[] {
    return this.#all().filter((receipt) => receipt.id === id);
  }

  keep({ name, key, id, at }: Receipt): void {
    // The name may have passed to a later call.
    if ((this.#read(name)?.key ?? key) !== key) return;
    this.#files.set(name, { key, id: id ?? null, at });
  }

  collect({ name, key }: Receipt): void {
    if (this.#read(name)?.key === key) this.#files.delete(name);
  }

  #read(name: string): Receipt | undefined {
    const { key, id, at } = this.#files.get(name) ?? {};
    if (typeof key !== "string" || typeof at !== "number") return undefined;
    return { name, key, at, id: typeof id === "string" ? id : undefined };
  }

  #all(): Receipt[] {
    const names = [...this.#files.keys()].filter((name) => name.startsWith(PREFIX));
    return names.flatMap((name) => this.#read(name) ?? []);
  }
}

/** Nobody came for the outcome in a day, so an identical call is no longer a retry. */
export function isAbandoned(receipt: Receipt, action: Action): boolean {
  const last = Math.max(receipt.at, Date.parse(action.updatedAt));
  return !isOpen(action.state) && Date.now() - last > DAY_MS;
}
