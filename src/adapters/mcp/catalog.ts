import type { Api } from "../../client/api.ts";
import type { ToolView } from "../../client/tool-view.ts";
import type { JsonObject } from "../../json/value.ts";
import { listing } from "./listing.ts";
import type { Upstream, UpstreamTool } from "./upstream.ts";

/** What the server offers and what the policy says of it, each by name. */
export interface Tools {
  offered: ReadonlyMap<string, UpstreamTool>;
  views: ReadonlyMap<string, ToolView>;
}

/**
 * Keeps both lists, so that a call costs no extra round trip. They shape what a client sees and
 * how a call is described to the gate; only the gate decides.
 */
export class Catalog {
  readonly #api: Api;
  readonly #upstream: Upstream;
  #offered: Promise<Tools["offered"]> | undefined;
  #views: Tools["views"] | undefined;

  constructor(api: Api, upstream: Upstream) {
    this.#api = api;
    this.#upstream = upstream;
  }

  async tools(): Promise<Tools> {
    const views = this.#views ?? (await this.readPolicy());
    // Connecting forgets the last connection's tools, so it comes first.
    await this.#upstream.connection();
    if (!this.#offered) {
      const offered = this.#upstream.tools().then(byName);
      offered.catch(() => this.#offered === offered && this.forgetOffered());
      this.#offered = offered;
    }
    return { views, offered: await this.#offered };
  }

  /** Reads both lists again. */
  async fresh(): Promise<Tools> {
    await this.readPolicy();
    this.forgetOffered();
    return this.tools();
  }

  async list(): Promise<JsonObject[]> {
    const { offered, views } = await this.fresh();
    return listing(offered.values(), views);
  }

  async readPolicy(): Promise<Tools["views"]> {
    this.#views = byName(await this.#api.tools());
    return this.#views;
  }

  forgetOffered(): void {
    this.#offered = undefined;
  }
}

function byName<Item extends { name: string }>(items: Item[]): Map<string, Item> {
  return new Map(items.map((item) => [item.name, item]));
}
