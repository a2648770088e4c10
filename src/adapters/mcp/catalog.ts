import { AskfirstError } from "../../fault.ts";
import type { Json } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import { OTHER_TOOLS, type ToolView } from "../../operations/tool-view.ts";
import { losesDigits, readNumbers } from "./numbers.ts";
import { asWritten, type Upstream, type UpstreamTool } from "./upstream.ts";

/** What the server offers and what the policy says of it, each by name. */
export interface Tools {
  offered: ReadonlyMap<string, UpstreamTool>;
  views: ReadonlyMap<string, ToolView>;
}

/** What the policy says of each tool, as last read. A gateway's servers share it. */
export class PolicyViews {
  readonly #api: Api;
  last: Tools["views"] | undefined;

  constructor(api: Api) {
    this.#api = api;
  }

  async read(): Promise<Tools["views"]> {
    this.last = byName(await this.#api.tools());
    return this.last;
  }
}

/**
 * Keeps both lists, so that a call costs no extra round trip. They shape what a client sees and
 * how a call is described to the gate; only the gate decides.
 */
export class Catalog {
  readonly #policy: PolicyViews;
  readonly #upstream: Upstream;
  #offered: Promise<Tools["offered"]> | undefined;
  #lastOffered: Tools["offered"] | undefined;

  constructor(policy: PolicyViews, upstream: Upstream) {
    this.#policy = policy;
    this.#upstream = upstream;
  }

  async tools(): Promise<Tools> {
    const views = this.#policy.last ?? (await this.readPolicy());
    // Connecting forgets the last connection's tools, so it comes first.
    await this.#upstream.connection();
    if (!this.#offered) {
      const offered = this.#upstream.tools().then(byName);
      offered.catch(() => this.#offered === offered && this.forgetOffered());
      this.#offered = offered;
    }
    this.#lastOffered = await this.#offered;
    return { views: withObserved(views, this.#lastOffered), offered: this.#lastOffered };
  }

  /** A tool as it was last listed, even if the server has gone since. */
  lastSeen(name: string) {
    return { tool: this.#lastOffered?.get(name), view: this.#policy.last?.get(name) };
  }

  /** Reads both lists again. */
  async fresh(): Promise<Tools> {
    await this.readPolicy();
    return this.relisted();
  }

  /** Reads the server's list again. */
  relisted(): Promise<Tools> {
    this.forgetOffered();
    return this.tools();
  }

  /** The tools of a server that has been listed before. It starts no other. */
  async ifListed(): Promise<Tools | undefined> {
    return this.#lastOffered && this.tools();
  }

  readPolicy(): Promise<Tools["views"]> {
    return this.#policy.read();
  }

  forgetOffered(): void {
    this.#offered = undefined;
  }
}

export function noSuchTool(name: string): AskfirstError {
  return new AskfirstError("not_found", `The MCP server has no tool called ${name}.`);
}

/** The schema whose defaults the server will apply. One that the gate cannot read is left to it. */
export function defaultsOf({ offered }: Tools, name: string): Json | undefined {
  const tool = offered.get(name);
  const readable = (written: string) => (losesDigits(written) ? null : Number(written));
  return tool && readNumbers(asWritten(tool).inputSchema, readable);
}

/** While undeclared tools are observed, each one that the server offers is listed and passed on. */
function withObserved(views: Tools["views"], offered: Tools["offered"]): Tools["views"] {
  const other = views.get(OTHER_TOOLS);
  if (other?.treatment !== "observed") return views;
  return byName([...[...offered.keys()].map((name) => ({ ...other, name })), ...views.values()]);
}

function byName<Item extends { name: string }>(items: Item[]): Map<string, Item> {
  return new Map(items.map((item) => [item.name, item]));
}
