import { ProtocolError as Refusal } from "@modelcontextprotocol/client";
import { ProtocolError, type Request, UriTemplate } from "@modelcontextprotocol/server";
import { quote } from "../../json/quote.ts";
import { isJsonObject, type JsonObject } from "../../json/value.ts";
import type { Caller } from "./calls.ts";
import { passTo } from "./front.ts";
import type { Member } from "./member.ts";
import type { Upstream } from "./upstream.ts";

const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;

const lists = {
  prompts: { method: "prompts/list", capability: "prompts", what: "prompts" },
  resources: { method: "resources/list", capability: "resources", what: "resources" },
  resourceTemplates: {
    method: "resources/templates/list",
    capability: "resources",
    what: "resource templates",
  },
} as const;

type List = keyof typeof lists;

interface Offer {
  upstream: Upstream;
  item: JsonObject;
}

/** The prompts and resources of a gateway's servers, and whose each one is. */
export class Offerings {
  readonly #members: readonly Member[];

  constructor(members: readonly Member[]) {
    this.#members = members;
  }

  async answer({ method, params = {} }: Request, caller: Caller): Promise<JsonObject> {
    const pass = (upstream: Upstream, own: object = {}) =>
      passTo(upstream, { method, params: { ...params, ...own } }, caller);
    switch (method) {
      case lists.prompts.method: {
        const offers = await this.#offers("prompts");
        return { prompts: offers.map((offer) => ({ ...offer.item, name: promptName(offer) })) };
      }
      case lists.resources.method:
        return { resources: (await this.#offers("resources")).map(({ item }) => item) };
      case lists.resourceTemplates.method: {
        const offers = await this.#offers("resourceTemplates");
        return { resourceTemplates: offers.map(({ item }) => item) };
      }
      case "prompts/get": {
        const { upstream, item } = await this.#prompt(params.name);
        return pass(upstream, { name: item.name });
      }
      case "resources/unsubscribe":
        return pass(await this.ownerOf(String(params.uri)));
      case "completion/complete": {
        const ref = isJsonObject(params.ref) ? params.ref : {};
        if (ref.type !== "ref/prompt") return pass(await this.ownerOf(String(ref.uri)));
        const { upstream, item } = await this.#prompt(ref.name);
        return pass(upstream, { ref: { ...ref, name: item.name } });
      }
      default:
        throw new ProtocolError(METHOD_NOT_FOUND, "Method not found");
    }
  }

  /** The server that lists the resource, else whose template fits, else that uses its scheme. */
  async ownerOf(uri: string): Promise<Upstream> {
    const [resources, templates] = await Promise.all([
      this.#offers("resources"),
      this.#offers("resourceTemplates"),
    ]);
    const addressOf = ({ item }: Offer) => String(item.uri ?? item.uriTemplate);
    const all = [...resources, ...templates];
    const [owner, another] = new Set(
      [
        all.filter((offer) => addressOf(offer) === uri),
        templates.filter((offer) => fits(addressOf(offer), uri)),
        all.filter((offer) => addressOf(offer).split(":")[0] === uri.split(":")[0]),
      ]
        .find((offers) => offers.length > 0)
        ?.map(({ upstream }) => upstream),
    );
    if (owner && !another) return owner;
    const who = owner ? `Both ${owner.name} and ${another?.name} offer` : "No server offers";
    throw new ProtocolError(INVALID_PARAMS, `${who} the resource ${quote(uri)}.`);
  }

  async #prompt(name: unknown): Promise<Offer> {
    const offer = (await this.#offers("prompts")).find((each) => promptName(each) === name);
    if (offer) return offer;
    throw new ProtocolError(INVALID_PARAMS, `No server offers the prompt ${quote(String(name))}.`);
  }

  async #offers(list: List): Promise<Offer[]> {
    const { method, capability, what } = lists[list];
    const offers = this.#members.map((member) =>
      member.list(what, async () => {
        const { upstream } = member.guard;
        if (!(await upstream.connection()).getServerCapabilities()?.[capability]) return [];
        const items = await upstream.everyPage(method, list).catch((error) => {
          // Many a server has resources and no list of templates. That does not make it down.
          if (error instanceof Refusal) return [];
          throw error;
        });
        return items.map((item) => ({ upstream, item }));
      }),
    );
    return (await Promise.all(offers)).flat();
  }
}

function promptName({ upstream, item }: Offer): string {
  return upstream.nameOf(String(item.name));
}

function fits(template: string, uri: string): boolean {
  try {
    return new UriTemplate(template).match(uri) !== null;
  } catch {
    return false;
  }
}
