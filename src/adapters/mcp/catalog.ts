import { AskfirstError } from "../../fault.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import type { Api } from "../../operations/api.ts";
import { OTHER_TOOLS, schemaDigestOf, type ToolView, viewOf } from "../../operations/tool-view.ts";
import { definitionOf } from "../../policy/patterns/definition.ts";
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
  #last: { policy: Tools["views"]; tools: Tools } | undefined;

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
    const offered = await this.#offered;
    if (this.#last?.policy !== views || this.#last.tools.offered !== offered) {
      this.#last = { policy: views, tools: { offered, views: viewsOf(offered, views) } };
    }
    return this.#last.tools;
  }

  /** A tool as it was last listed, even if the server has gone since. */
  lastSeen(name: string) {
    const { offered, views } = this.#last?.tools ?? {};
    return { tool: offered?.get(name), view: views?.get(name) };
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
    return this.#last && this.tools();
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

/** What the gate compares with the tool that a pattern was applied to. */
export function definitionNow({ inputSchema, description }: UpstreamTool): JsonObject {
  return definitionOf(isJsonObject(inputSchema) ? inputSchema : {}, description);
}

/** The policy's views, with one for each offered tool that a pattern fits or that is observed. */
function viewsOf(offered: Tools["offered"], policy: Tools["views"]): Tools["views"] {
  const views = new Map(policy);
  const standIns = [...policy.values()].filter(({ name, pattern }) => name === pattern);
  const other = policy.get(OTHER_TOOLS);
  for (const [name, tool] of offered) {
    const own = policy.get(name);
    if (own && (!own.seenDigest || own.seenDigest === schemaDigestOf(definitionNow(tool))))
      continue;
    const view = viewOf(standIns, name) ?? (other && { ...other, name });
    if (view) views.set(name, view);
  }
  return views;
}

function byName<Item extends { name: string }>(items: Item[]): Map<string, Item> {
  return new Map(items.map((item) => [item.name, item]));
}
