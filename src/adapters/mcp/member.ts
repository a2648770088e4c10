import type { Client } from "@modelcontextprotocol/client";
import type { Tools } from "./catalog.ts";
import type { Guard } from "./guard.ts";
import { Presence, type PresenceParts } from "./presence.ts";
import { NotSignedIn } from "./sign-in.ts";
import type { UpstreamTool } from "./upstream.ts";

export interface MemberParts extends Pick<PresenceParts, "closing" | "returned" | "notice"> {
  /** Hears the first list of a server that was left out at the start. */
  cameLate(tools: UpstreamTool[]): Promise<void>;
}

/** One of a gateway's servers. Whatever it fails to give in time is left out. */
export class Member {
  readonly guard: Guard;
  readonly #parts: MemberParts;
  readonly #presence: Presence;
  /** Each other list has its own, so that one which hangs takes no tool away. */
  readonly #lists = new Map<string, Presence>();
  #wasListed = false;

  constructor(guard: Guard, parts: MemberParts) {
    this.guard = guard;
    this.#parts = parts;
    this.#presence = this.#presenceOf("tools", async () => {
      const { offered } = await guard.catalog.relisted();
      if (!this.#wasListed) await parts.cameLate([...offered.values()]);
      this.#wasListed = true;
    });
  }

  /** What a person can do, while it is left out for want of a sign-in. */
  get signInNeeded(): string | undefined {
    const { failure } = this.#presence;
    return failure instanceof NotSignedIn ? failure.message : undefined;
  }

  /** Starting and listing share one wait, so that a client does not sit through two. */
  async start(): Promise<UpstreamTool[]> {
    const tools = await this.#presence.ifPresent(() => this.guard.upstream.tools());
    if (tools) this.#wasListed = true;
    return tools ?? [];
  }

  connection(): Promise<Client | undefined> {
    return this.#presence.ifPresent(() => this.guard.upstream.connection());
  }

  tools(): Promise<Tools | undefined> {
    return this.#presence.ifPresent(() => this.guard.catalog.relisted());
  }

  /** A list other than its tools. For one `what`, `read` must always do the same. */
  async list<Item>(what: string, read: () => Promise<Item[]>): Promise<Item[]> {
    if (this.#presence.isAway) return [];
    const presence = this.#lists.get(what) ?? this.#presenceOf(what, read);
    this.#lists.set(what, presence);
    return (await presence.ifPresent(read)) ?? [];
  }

  #presenceOf(what: string, probe: () => Promise<unknown>): Presence {
    return new Presence({ ...this.#parts, server: this.guard.upstream.name, what, probe });
  }
}
